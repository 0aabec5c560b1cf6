//! The values of the columns that are used, in the rows that are kept.

use std::collections::HashMap;

use itertools::Itertools;

use crate::Cells;
use crate::limits::MAX_LEVELS;
use crate::names::{fold, tidy};
use crate::profile::Kind;
use crate::roles::Roles;

/// The different texts of a column. A text is stored as its position among them.
#[derive(Clone, Default)]
pub(crate) struct Levels {
    pub names: Vec<String>,
    codes: HashMap<String, usize>,
}

impl Levels {
    /// `None` once there are too many.
    pub fn code(&mut self, text: &str) -> Option<usize> {
        let name = tidy(text);
        if let Some(&code) = self.codes.get(&*name) {
            return Some(code);
        }
        let code = Some(self.names.len()).filter(|&code| code < MAX_LEVELS)?;
        self.codes.insert(name.to_string(), code);
        self.names.push(name.into_owned());
        Some(code)
    }

    /// Gives each text that ends in a dot the code of its twin without one, among these `values`.
    /// Returns one such text, if there was any.
    pub fn merge_dotted<'a>(
        &mut self,
        values: impl Iterator<Item = &'a mut f64>,
    ) -> Option<String> {
        let twin = |name: &String| {
            let plain = fold(name.strip_suffix('.').filter(|plain| !plain.ends_with('.'))?);
            self.names.iter().find(|other| fold(other) == plain)
        };
        let example = self.names.iter().find(|name| twin(name).is_some())?.clone();

        let mut merged = Self::default();
        let code = |name| merged.code(twin(name).unwrap_or(name));
        let codes: Vec<usize> = self.names.iter().map(code).collect::<Option<_>>()?;
        for value in values.filter(|value| !value.is_nan()) {
            *value = codes[*value as usize] as f64;
        }
        *self = merged;
        Some(example)
    }
}

#[derive(Clone, Default)]
pub(crate) struct TargetCells {
    pub values: Vec<f64>,
    pub levels: Levels,
}

/// The rows that are kept.
pub(crate) struct Rows {
    /// Row after row, with NaN for a cell that is to be filled in.
    pub features: Vec<f64>,
    pub levels: Vec<Levels>,
    pub target: TargetCells,
    pub weights: Option<Vec<f64>>,
    /// Equal for the rows of one group.
    pub groups: Option<Vec<usize>>,
    /// Where each row starts in the text.
    pub offsets: Vec<usize>,
    /// The places of the other rows, in rising order.
    pub dropped: Vec<usize>,
    pub gaps: Gaps,
}

/// What the features' missing cells cost, among the rows that would otherwise be kept.
pub(crate) struct Gaps {
    /// The rows that they drop.
    pub rows: usize,
    /// For each feature, the rows that lack it, and those that lack no other.
    pub lacking: Vec<usize>,
    pub lacking_alone: Vec<usize>,
}

impl Gaps {
    /// Counts a row with these features.
    pub fn add(&mut self, features: &[f64]) {
        let places = features.iter().positions(|value| value.is_nan()).collect_vec();
        self.rows += 1;
        for &place in &places {
            self.lacking[place] += 1;
            self.lacking_alone[place] += usize::from(places.len() == 1);
        }
    }
}

impl Rows {
    /// None yet, with room for `count`.
    pub fn with_room_for(count: usize, roles: &Roles, has_weights: bool) -> Self {
        let width = roles.features.len();
        Self {
            // One more column leaves room for the constant.
            features: Vec::with_capacity(count * (width + 1)),
            levels: vec![Levels::default(); width],
            target: TargetCells::default(),
            weights: has_weights.then(Vec::new),
            groups: roles.group.as_ref().map(|_| Vec::new()),
            offsets: Vec::with_capacity(count),
            dropped: Vec::new(),
            gaps: Gaps { rows: 0, lacking: vec![0; width], lacking_alone: vec![0; width] },
        }
    }

    /// The values of the feature at this place.
    pub fn feature(&self, place: usize) -> impl Iterator<Item = f64> + Clone {
        self.features[place..].iter().copied().step_by(self.levels.len())
    }

    /// Likewise.
    pub fn feature_mut(&mut self, place: usize) -> impl Iterator<Item = &mut f64> {
        self.features[place..].iter_mut().step_by(self.levels.len())
    }

    /// Of a whole column, the cells of the rows that are kept.
    pub fn kept_of(&self, cells: Cells) -> Cells {
        let all = cells.values.iter().enumerate();
        let kept = all.filter(|(row, _)| self.dropped.binary_search(row).is_err());
        Cells { values: kept.map(|(_, &value)| value).collect(), ..cells }
    }

    /// Whether the last row holds the sums of the others. Small whole numbers can add up by chance,
    /// so each sum must exceed all its terms.
    pub fn ends_in_sums(&self, roles: &Roles) -> bool {
        let is_sum = |values: &mut dyn DoubleEndedIterator<Item = &f64>| {
            let last = *values.next_back().unwrap_or(&0.0);
            let (sum, most) =
                values.fold((0.0, 0.0), |(sum, most), v| (sum + v, v.abs().max(most)));
            ((last - sum).abs() <= 1e-6 * last.abs()).then_some(last.abs() > most)
        };

        let width = roles.features.len();
        let numeric = (0..width).filter(|&at| roles.features[at].kind == Kind::Number);
        let features = numeric.map(|at| is_sum(&mut self.features[at..].iter().step_by(width)));
        let target =
            (roles.target.kind == Kind::Number).then(|| is_sum(&mut self.target.values.iter()));
        let sums: Option<Vec<bool>> = features.chain(target).collect();
        self.target.values.len() > 4
            && sums.is_some_and(|sums| sums.iter().filter(|&&large| large).count() > 1)
    }
}
