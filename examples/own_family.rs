//! Measures a family of hypothesis sets of one's own.

use stabilab::{BoxError, Family, HypothesisSet, Sample, Study};

/// Every function within `gamma` of the sample's mean label.
struct NearTheMean {
    gamma: f64,
}

impl Family for NearTheMean {
    fn identity(&self) -> String {
        format!("near the mean, gamma = {}", self.gamma)
    }

    fn set<'a>(&'a self, sample: &Sample<'a>) -> Result<HypothesisSet<'a>, BoxError> {
        let mean = sample.points().map(|(_, y)| y).sum::<f64>() / sample.size() as f64;
        Ok(HypothesisSet::band(move |_| mean - self.gamma, move |_| mean + self.gamma))
    }

    fn sensitivity(&self, m: usize, _r: f64) -> Option<f64> {
        Some(2.0 / m as f64)
    }

    fn width(&self, _m: usize, _r: f64) -> Option<f64> {
        Some(2.0 * self.gamma)
    }
}

fn main() -> Result<(), stabilab::Error> {
    let study = r#"
        m = 100
        trials = 30
        data = { kind = "gaussian-classes", size = 400, dimension = 3 }
        family = { kind = "near-the-mean" }
    "#;
    let family = NearTheMean { gamma: 0.1 };
    let results = Study::parse(study)?.with_family("near-the-mean", family).run()?;
    let cell = &results.cells[0];
    println!("The worst gap averages within {:.3?}", cell.estimate("gap_sup").unwrap().interval);
    println!("Theorem 7: {:?}", cell.claim("thm7").unwrap().verdict);
    results.notices.iter().for_each(|notice| println!("{notice}"));
    assert!(!cell.refutes_stated);
    Ok(())
}
