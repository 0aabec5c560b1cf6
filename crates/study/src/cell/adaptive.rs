//! The cells of an adaptive study.

use stabilab_adaptive::Game;

use super::{Builder, Cell, Draft, Kind, MOST_DRAWS_IN_A_TRIAL, short_names};
use crate::CellPlan;
use crate::file::document::Read;
use crate::file::reader::{PROBABILITY, Reader};
use crate::file::{adaptive, read_seed};

/// The keys that an adaptive study has no use for, each with the reason.
const UNUSED: [(&str, &str); 5] = [
    ("data", "draws its own rows"),
    ("family", "has an analyst in place of a family"),
    ("loss", "scores by accuracy"),
    ("sigmas", "draws no sign vectors; the noise is `sigma`, inside `mechanism`"),
    ("precision", "has no `gap_sup` for a pilot to go by, and runs all its `trials`"),
];

impl Builder<'_> {
    pub(super) fn adaptive_cell(&self, top: &Reader<'_>, m: usize) -> Read<(CellPlan, Cell)> {
        let asked = [
            ("mode", "cannot be enumerated", self.study.exhaustive),
            ("search", "does not search for worst cases", self.study.search),
        ];
        let given = UNUSED.map(|(key, reason)| (key, reason, top.get(key).is_some()));
        if let Some((key, reason, _)) = given.into_iter().chain(asked).find(|entry| entry.2) {
            let fix = format!("remove `{key}`");
            return Err(top.fault(key, format!("an adaptive study {reason}"), fix));
        }
        if self.extensions.data.is_some() {
            return Err(top.fault(
                "adaptive",
                "an adaptive study draws its own rows",
                "pass no data",
            ));
        }
        let node = top.require("adaptive", "[adaptive] with analyst = \"majority-vote\"")?;
        let table = top.within("adaptive", node)?;
        let mut rules = adaptive::read(&table, m)?;
        rules.seed = read_seed(top)?;
        rules.swaps = top.count("swaps", "16", 1, MOST_DRAWS_IN_A_TRIAL)?;
        rules.draws = table.count("draws", "16", 1, MOST_DRAWS_IN_A_TRIAL)?;
        top.real("delta", "0.05", PROBABILITY)?;
        let (game, recorded) = (Game::new(rules), top.scope.settings.borrow().clone());
        let named = |name: &str, key: &str| format!("{name}={}", recorded[key].resolved);
        let traits = vec![
            "adaptive".to_owned(),
            named("analyst", "adaptive.analyst"),
            named("mechanism", "adaptive.mechanism.kind"),
        ];
        let settings = short_names(top, &["adaptive.", "adaptive.mechanism."]);
        let draft = Draft { m, recorded, traits, settings, constants: game.constants() };
        Ok((self.plan(top, draft)?, Cell(Kind::Adaptive(game))))
    }
}
