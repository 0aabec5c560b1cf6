//! A task from a data file.

use stabilab_study::Error;
use stabilab_table::{
    Column, Handover, Missing, PredictionColumn, Scale, Structure, Table, TableError, TableOptions,
    read_predicted,
};

use crate::{Certification, Features, Predictions, Task};

impl Task {
    /// Reads a data file, and leaves all scaling and filling to each fit.
    pub fn read(
        name: &str,
        bytes: &[u8],
        mut options: TableOptions,
    ) -> Result<(Self, Features), Error> {
        // The table is asked for its features as they are, since each fit prepares its own.
        let standardises = options.scale == Scale::Auto;
        keep_as_given(&mut options)?;
        if options.missing == Missing::Mean {
            options.missing = Missing::Keep;
        }
        let (Table { population, report }, given) =
            Table::read_with_given(bytes, &options).map_err(refusal(name))?;

        let rows = population.size();
        drop(population);
        let features = Features::new(given.features, rows, standardises);
        let mut notices = report.notices;
        if features.has_gaps() {
            notices.push("Each fit fills missing cells with the means of its own rows.".to_owned());
        }

        // What was grouped is said apart, in the first lines.
        let structure = given.structure.unwrap_or_else(|| Structure::independent(rows));
        notices.retain(|notice| !structure.notices.contains(notice));

        let task = Self::new(name, &report.target, given.reading, structure);
        Ok((task.of_file(&given.lines, notices, &options), features))
    }

    fn of_file(self, lines: &[usize], notices: Vec<String>, options: &TableOptions) -> Self {
        let row_names = lines.iter().map(usize::to_string).collect();
        Self { row_noun: "line", row_names, notices, spelling: options.spelling, ..self }
    }
}

impl Certification {
    /// Of the predictions in one column of a data file.
    pub fn read(
        name: &str,
        bytes: &[u8],
        mut options: TableOptions,
        prediction: &Column,
        threshold: Option<f64>,
    ) -> Result<Self, Error> {
        keep_as_given(&mut options)?;
        let found = read_predicted(bytes, &options, prediction, threshold.is_some())
            .map_err(refusal(name))?;

        let task = Task::new(name, &found.target, found.reading, found.structure);
        let task = task.of_file(&found.lines, found.notices, &options);
        match found.predictions {
            PredictionColumn::Decisions(decisions) => {
                let predictions = Predictions { decisions, ..Predictions::default() };
                Self::new(task.with_threshold(threshold)?, &found.heading, predictions)
            }
            PredictionColumn::Probabilities(chances) => {
                let task = task.with_threshold(threshold.or(Some(0.5)))?;
                let predictions = Predictions::of_chances(&task, chances);
                Self::new(task, &found.heading, predictions)
            }
        }
    }
}

/// Asks for the labels in their own units or classes.
fn keep_as_given(options: &mut TableOptions) -> Result<(), Error> {
    if options.weight.is_some() {
        let cause = "each row is taken for one draw, so there is no use for weights";
        return Err(Error::Input(format!("{cause}; put that column under --ignore")));
    }

    options.scale = Scale::Auto;
    options.many_classes.get_or_insert_default();
    options.handover = Some(Handover { is_alone: true, keeps_units: true, ..Handover::default() });
    Ok(())
}

fn refusal(name: &str) -> impl Fn(TableError) -> Error {
    move |error| Error::Input(format!("{name}: {error}"))
}
