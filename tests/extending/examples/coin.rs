//! An analysis, which is a kind of study with a table and trials of its own. Sweeps, shards,
//! storage, `[[claim]]` and the report come with it.

use rand::RngExt;
use stabilab_estimator::{Constants, Measurement, Quantity, Simulation, Subject, Trials, names};
use stabilab_sampler::{Purpose, stream};
use stabilab_settings::{Domain, Key, PROBABILITY};

use crate::analysis::{Analysis, Catalogue, Draft, Runner};
use crate::{Nature, Selection};

const BIAS: Key = Key::real("bias", "0.5", PROBABILITY, "the chance of heads");

pub(super) const ANALYSIS: Analysis = Analysis {
    table: Key::of("coin", Domain::Table(&[BIAS]), "the coin"),
    noun: "a study of a coin",
    subject: "coin",
    unused: &[
        ("data", "has no rows"),
        ("family", "has no sets"),
        ("precision", "has no gap"),
        ("mode", "is not enumerated"),
        ("search", "has no worst case"),
    ],
    optional: &[],
    kinds: Vec::new,
    catalogue: Catalogue::of::<Coin>(),
    build: |cell, _| {
        cell.delta()?;
        let bias = cell.subject("[coin]")?.real(BIAS)?;
        let runner = Box::new(Coin { m: cell.m, bias, seed: cell.seed()? });
        let mut constants = Constants::default();
        constants.set(names::M, cell.m as f64);
        let traits = vec!["coin".into()];
        Ok(Draft {
            traits,
            nature: Nature::default(),
            named_tables: &["coin."],
            constants,
            data: None,
            runner,
        })
    },
};

struct Coin {
    m: usize,
    bias: f64,
    seed: u64,
}

impl Subject for Coin {
    type Trial<'a> = (&'a Coin, u64);
    type WorstCase = ();
    const MEASUREMENTS: &'static [Measurement<Self>] = &[Measurement {
        quantities: &[Quantity::sample("heads", "share of heads").explained(
            "How often it fell heads.",
            "heads/m",
            "",
        )],
        worst_cases: &[],
        pass: |_| {
            let pass = Self::pass("tosses", |&mut (coin, trial)| {
                let mut stream = stream(coin.seed, Purpose::Sample, coin.m, trial);
                Ok((0..coin.m).filter(|_| stream.random_bool(coin.bias)).count() as f64
                    / coin.m as f64)
            });
            pass.value("heads", 0.0..=1.0, |share| *share).finish()
        },
    }];

    fn buffers(&self) -> Self::Trial<'_> {
        (self, 0)
    }
    fn begin(trial: &mut Self::Trial<'_>, number: usize) {
        trial.1 = number as u64
    }
}

impl Runner for Coin {
    fn simulation(&self, selection: &Selection<'_>) -> Box<dyn Simulation + '_> {
        Box::new(Trials { subject: self, passes: selection.passes() })
    }
}
