//! `plots.json`: the figures that were asked of a stored run. They are drawn again with its results.

use serde::{Deserialize, Serialize};
use stabilab_study::{Error, FigureRequest};

use crate::{Output, RunFolder};

#[derive(Serialize, Deserialize)]
struct Plots {
    /// The key marks the file as ours.
    #[serde(rename = "stabilab plot")]
    figures: Vec<FigureRequest>,
}

impl RunFolder {
    /// The figures that have been asked of it.
    pub fn plots(&self) -> Result<Vec<FigureRequest>, Error> {
        let Some(path) = Output::PLOTS.written(&self.path) else { return Ok(Vec::new()) };
        let bytes = std::fs::read(&path).map_err(Error::reading(&path))?;
        let plots: Plots = serde_json::from_slice(&bytes).map_err(|error| {
            let advice = "mend it, or delete it to do without those figures";
            Error::Input(format!("cannot read {}: {error}; {advice}", path.display()))
        })?;
        Ok(plots.figures)
    }

    /// Makes it these.
    pub fn save_plots(&self, figures: Vec<FigureRequest>) -> Result<(), Error> {
        if figures.is_empty() {
            return Output::PLOTS.remove(&self.path);
        }
        let text = serde_json::to_string_pretty(&Plots { figures });
        Output::PLOTS.write(&self.path, text.map_err(Error::writing(&self.path))?)
    }
}
