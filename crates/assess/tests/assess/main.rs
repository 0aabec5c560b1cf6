//! Assessments, held to populations whose risks are known.

mod certificates;
mod coverage;
mod fits;
mod grid;
mod linear;
mod risks;

use stabilab_assess::{Assessment, BuiltIn, Features, Task};
use stabilab_sampler::{Population, Row};
use stabilab_table::{Reading, Structure};

/// Independent rows with these labels, of so many classes. Amounts have none.
fn task(labels: Vec<f64>, classes: usize) -> Task {
    let structure = Structure::independent(labels.len());
    let classes = (0..classes).map(|class| class.to_string()).collect();
    Task::new("table", "y", Reading { classes, labels, ..Reading::default() }, structure)
}

/// These rows of a population as a table.
fn table(population: &Population, rows: &[Row]) -> (Task, Features) {
    let label = |&row: &Row| {
        if population.is_binary() { f64::from(population.y(row) > 0.0) } else { population.y(row) }
    };
    let task = task(rows.iter().map(label).collect(), 2 * usize::from(population.is_binary()));
    let values = rows.iter().flat_map(|&row| population.x(row)).copied().collect();
    (task, Features::new(values, rows.len(), true))
}

fn assess(task: &Task, features: &Features, names: &[&str], seed: u64) -> Assessment {
    let owned: Vec<String> = names.iter().map(|&name| name.into()).collect();
    let mut assessment = Assessment::new(task.clone(), seed, &owned).unwrap();
    for name in names {
        let model = BuiltIn::named(name, task, features).unwrap();
        let schedule = &assessment.schedule;
        let outcomes =
            schedule.fits().iter().map(|fit| model.fit(&schedule.training_rows(fit), fit.seed));
        assessment.add(name, outcomes.map(Into::into).collect()).unwrap();
    }
    assessment
}
