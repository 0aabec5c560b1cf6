//! The learners that are built from answers.

/// Chooses a vote x ↦ sign(Σ w_j·x_j), with each w_j in {−1, 0, 1}.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Analyst {
    /// The lecture's learner, on ±1 features: every feature whose answer is beyond ±1/√m votes.
    MajorityVote,
    /// That of Dwork et al. (Science, 2015), on normal features. It has a training set of its own,
    /// and keeps a feature if its mean there and the answer are beyond ±1/√m on the same side.
    FeatureSelection {
        /// At most this many vote: those with the largest training means.
        select: usize,
    },
}

impl Analyst {
    /// Writes the weights. The guarded rows are out of reach: only the `answers` speak of them.
    pub(crate) fn choose(self, m: usize, answers: &[f64], training: &[f64], weights: &mut Vec<i8>) {
        let cut = 1.0 / (m as f64).sqrt();
        let side = |value: f64| i8::from(value > cut) - i8::from(value < -cut);
        weights.clear();
        weights.extend(answers.iter().map(|&answer| side(answer)));
        let Self::FeatureSelection { select } = self else { return };
        for (weight, &own) in weights.iter_mut().zip(training) {
            *weight *= i8::from(*weight == side(own));
        }

        let mut kept: Vec<usize> = (0..weights.len()).filter(|&j| weights[j] != 0).collect();
        if kept.len() > select {
            kept.select_nth_unstable_by(select, |&a, &b| {
                training[b].abs().total_cmp(&training[a].abs()).then(a.cmp(&b))
            });
            kept[select..].iter().for_each(|&j| weights[j] = 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_at_the_cut_is_not_beyond_it() {
        let mut weights = Vec::new();
        Analyst::MajorityVote.choose(100, &[10.0 / 100.0, 0.12, -0.12, -0.1], &[], &mut weights);
        assert_eq!(weights, [0, 1, -1, 0]);
    }

    #[test]
    fn selection_takes_the_largest_confirmed_training_means() {
        let training = [0.9, 0.8, -0.5, 0.3, 0.2, 0.05];
        let answers = [-0.2, 0.05, -0.2, 0.2, 0.9, 0.9];
        let mut weights = Vec::new();
        Analyst::FeatureSelection { select: 2 }.choose(100, &answers, &training, &mut weights);
        assert_eq!(weights, [0, 0, -1, 1, 0, 0]);
    }
}
