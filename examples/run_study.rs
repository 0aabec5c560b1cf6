//! Runs a study on data from the program, and prints its estimates and verdicts.

use stabilab::{Data, Study};

const STUDY: &str = r#"
    m = [20, 40]
    trials = 100
    family = { kind = "distillation", gamma = 0.05, learner = { kind = "ridge", lambda = 1 } }
"#;

fn main() -> Result<(), stabilab::Error> {
    let angles = (0..400).map(|step| f64::from(step) * std::f64::consts::TAU / 400.0);
    let (features, labels): (Vec<_>, Vec<_>) =
        angles.map(|angle| ([angle.cos(), angle.sin()], (angle + 0.5).sin().signum())).unzip();

    let results = Study::parse(STUDY)?.with_data(Data::new(&features, &labels)?).run()?;
    for cell in &results.cells {
        println!("m = {}", cell.m);
        for row in &cell.estimates {
            let value = row.value;
            let interval = row.interval;
            println!("  {}: {value:.4?} ({:?}), interval {interval:.4?}", row.quantity, row.basis);
        }
        for claim in &cell.claims {
            println!("  {} ({}): {:?}", claim.id, claim.form, claim.verdict);
        }
    }
    Ok(())
}
