//! Each measurement is complete: what it declares is what its pass fills.

use std::sync::Arc;

use stabilab_estimator::{
    Budget, Draws, Mode, Setup, Subject, Trials, find_witnesses, replay, tabulate,
};
use stabilab_hypothesis_set::families::{Drawn, Singleton};
use stabilab_hypothesis_set::{Family, Loss};
use stabilab_learner::Ridge;
use stabilab_sampler::{Generator, GeneratorKind};

#[test]
fn every_quantity_has_values_in_range_and_every_worst_case_a_witness() {
    let mut generator = Generator::new(GeneratorKind::Linear);
    generator.size = 20;
    let population = Arc::new(generator.population(0).unwrap());
    let families: [Arc<dyn Family>; 2] = [
        Arc::new(Singleton { learner: Arc::new(Ridge { lambda: 0.01 }), seed: 0 }),
        Arc::new(Drawn::of_stumps(&population, Loss::Absolute, usize::MAX, 6.0, 4)),
    ];
    let setups = families.map(|family| {
        let draws = Draws::Random { seed: 0, swaps: 4, sigmas: 4 };
        let mut setup = Setup::new(population.clone(), family, Loss::Absolute, 4, draws);
        setup.smaller_family = Some(setup.family.clone());
        setup
    });

    for quantity in Setup::MEASUREMENTS.iter().flat_map(|measurement| measurement.quantities) {
        let passes_of =
            |setup: &Setup| Setup::passes(&[quantity.name], &setup.constants(), Mode::MonteCarlo);
        let has_it = |setup: &&Setup| (passes_of(setup)[0].refusal)(setup).is_none();
        let setup = setups.iter().find(has_it).unwrap();
        let passes = passes_of(setup);
        let records = tabulate(&Trials { subject: setup, passes }, 30).unwrap();
        let [only] = &records[..] else { panic!("two measurements declare {}", quantity.name) };
        assert!(only.column(quantity.column).is_some(), "{} has no column", quantity.name);
        for (column, values) in only.layout.columns.iter().zip(only.columns()) {
            let range = column.least - 1e-9..=column.most + 1e-9;
            assert!(values.iter().all(|value| range.contains(value)), "{column:?}: {values:?}");
        }
        let budget = Budget::new(setup, &records, records[0].statuses().len(), false);
        let witnesses = find_witnesses(setup, &[quantity], &records, budget).unwrap();
        assert_eq!(
            witnesses.len(),
            usize::from(quantity.kind.is_worst_case()),
            "{}",
            quantity.name
        );
        for witness in witnesses {
            assert_eq!(replay(setup, &witness).unwrap().unwrap(), witness.value);
        }
    }
}
