//! Once its buffers have grown, a trial under a linear loss allocates nothing.

use std::sync::Arc;

use stabilab_estimator::{Draws, Mode, Outcome, Setup, Simulation, Subject, Trials};
use stabilab_hypothesis_set::families::{Bagging, Bags, Distillation, LinearSpan};
use stabilab_hypothesis_set::{Family, Loss};
use stabilab_learner::{Ridge, Tree};
use stabilab_sampler::{Generator, GeneratorKind};

#[test]
fn warm_trials_do_not_allocate() {
    let mut generator = Generator::new(GeneratorKind::GaussianClasses);
    generator.size = 300;
    let population = Arc::new(generator.population(0).unwrap());
    let m = 120;
    let ridge = Arc::new(Ridge { lambda: 0.01 });
    let bags = Bags::Drawn { k: 16, p: 20, replace: false };
    let families: [Arc<dyn Family>; 4] = [
        Arc::new(LinearSpan::new(1.0)),
        Arc::new(Distillation { teacher: ridge.clone(), seed: 0, gamma: 0.1, sample_gamma: None }),
        Arc::new(Bagging::new(ridge, 0, m, 2.0, bags.clone())),
        Arc::new(Bagging::new(Arc::new(Tree { max_depth: 3 }), 0, m, 2.0, bags)),
    ];
    let quantities =
        ["gap_sup", "diameter", "beta", "gap_sensitivity", "rademacher", "rademacher_h"];
    for (index, family) in families.into_iter().enumerate() {
        let draws = Draws::Random { seed: 0, swaps: 8, sigmas: 8 };
        let setup = Setup::new(population.clone(), family, Loss::Absolute, m, draws);
        let passes = Setup::passes(&quantities, &setup.constants(), Mode::MonteCarlo);
        let trials = Trials { subject: &setup, passes };
        let mut worker = trials.worker();
        let mut outcomes = vec![Outcome::default(); 6];
        let mut allocations = || {
            let run =
                || (0..10).for_each(|trial| worker.run(trial, &[true; 6], &mut outcomes).unwrap());
            allocation_counter::measure(run).count_total
        };
        let cold = allocations();
        let _ = allocations();
        let warm = allocations();
        assert!(
            cold > 0 && warm == 0,
            "family {index} allocated {cold} times cold and {warm} times warm"
        );
    }
}
