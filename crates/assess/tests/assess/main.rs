//! Assessments, held to populations whose risks are known.

mod coverage;
mod fits;
mod grid;

use stabilab_assess::{Assessment, Average, BuiltIn, Features, Task};
use stabilab_sampler::{Groups, Population, Row};

/// Independent rows with these labels.
fn task(labels: Vec<f64>, has_classes: bool) -> Task {
    Task {
        name: "table".into(),
        target: "y".into(),
        positive: has_classes.then(|| "1".into()),
        groups: Groups::singles(labels.len()),
        labels,
        label_texts: Vec::new(),
        row_noun: "row",
        row_names: Vec::new(),
        timeline: None,
        average: Average::Groups,
        loose_copies: 0,
        structure_notices: Vec::new(),
        notices: Vec::new(),
        spelling: Default::default(),
    }
}

/// These rows of a population as a table.
fn table(population: &Population, rows: &[Row]) -> (Task, Features) {
    let label = |&row: &Row| {
        if population.is_binary() { f64::from(population.y(row) > 0.0) } else { population.y(row) }
    };
    let task = task(rows.iter().map(label).collect(), population.is_binary());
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
