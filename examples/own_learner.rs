//! Measures a learner of one's own, with the norm of its weights, and has its sensitivity checked.

use stabilab::{BoxError, Learner, Sample, Study};

/// Predicts w·x, where w is the sample's mean of y·x.
struct Centroid;

impl Learner for Centroid {
    type Model = Vec<f64>;

    fn identity(&self) -> String {
        "centroid, version 1".to_owned()
    }

    fn fit(&self, sample: &Sample<'_>) -> Result<Vec<f64>, BoxError> {
        let mut weights = vec![0.0; sample.dimension()];
        for (x, y) in sample.points() {
            weights.iter_mut().zip(x).for_each(|(w, x)| *w += y * x / sample.size() as f64);
        }
        Ok(weights)
    }

    fn predict(&self, weights: &Vec<f64>, x: &[f64]) -> f64 {
        weights.iter().zip(x).map(|(w, x)| w * x).sum()
    }

    /// One replaced point moves w by at most 2r/n.
    fn sensitivity(&self, n: usize, r: f64) -> Option<f64> {
        Some(2.0 * r * r / n as f64)
    }

    fn quantity(&self, weights: &Vec<f64>, name: &str) -> Option<f64> {
        (name == "norm").then(|| weights.iter().map(|w| w * w).sum::<f64>().sqrt())
    }
}

fn main() -> Result<(), stabilab::Error> {
    let study = r#"
        m = 100
        trials = 30
        data = { kind = "gaussian-classes", size = 400, dimension = 3 }
        family = { kind = "singleton", learner = "centroid" }
        quantities = { norm = [0, 1] }
    "#;
    let results = Study::parse(study)?.with_learner("centroid", Centroid).run()?;
    let cell = &results.cells[0];
    let beta = cell.estimate("beta").unwrap();
    println!("β is at least {:.4?} and at most {:.4?}", beta.value, beta.upper);
    println!("Theorem 7 guarantees a gap of at most {:.3?}", cell.claim("thm7").unwrap().guarantee);
    println!("The mean norm of the weights is {:.3?}", cell.estimate("norm").unwrap().value);
    assert!(!cell.refutes_stated);
    Ok(())
}
