//! What a reader must know of how a cell's trials came to be stored.

use stabilab_study::Study;

/// How a cell's evidence came about.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Provenance {
    /// Whether it includes the last stage.
    pub is_finished: bool,
    /// Whether that stage searches for worst cases.
    pub is_searched: bool,
    /// What is wrong with its stored trials.
    pub flaw: Option<Flaw>,
    /// Whether a pilot ended it early, in a way that may bias its means.
    pub may_be_biased: bool,
}

/// Something wrong with a cell's stored trials, which a run would put right.
#[derive(Clone, Copy, Debug)]
pub struct Flaw {
    /// What to say of it, after the words "Cell ID".
    pub caution: &'static str,
    /// Whether no verdict can rest on them.
    pub spoils_verdicts: bool,
}

impl Provenance {
    /// That of a cell of this study which has just been computed in full.
    pub fn of(study: &Study) -> Self {
        Self { is_finished: true, is_searched: study.search, ..Self::default() }
    }
}
