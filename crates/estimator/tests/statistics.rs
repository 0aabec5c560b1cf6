//! Confidence limits against SciPy's `t.isf`, `beta.ppf` and `beta.isf`.

use rand::{RngExt, SeedableRng};
use stabilab_estimator::statistics::{Moments, quantile, rate_limits};
use stabilab_estimator::{Count, Scheme};
use stabilab_sampler::Stream;

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-6, "{found} is not {expected}");
}

#[test]
fn student_margins() {
    let cases = [
        (0.025, 10, 2.26215716),
        (1e-6, 300, 4.84883785),
        (1e-9, 256, 6.22215066),
        (1e-7, 2, 3183098.86),
        (1e-6, 100_000, 4.75370472),
    ];
    for (alpha, count, expected) in cases {
        assert_near(Moments::stated(0.0, 1.0, count).margin(alpha), expected);
    }
}

#[test]
fn clopper_pearson_limits() {
    for (hits, draws, alpha, low, high) in [
        (5, 100, 1e-3, 0.00751709634, 0.155367306),
        (50_000, 1_000_000, 1e-6, 0.0489704426, 0.0510434241),
    ] {
        let found = rate_limits(hits, draws, alpha);
        assert_near(found.0, low);
        assert_near(found.1, high);
    }
    assert_near(rate_limits(0, 300, 1e-3).1, 1.0 - 1e-3f64.powf(1.0 / 300.0));
}

#[test]
fn absent_values_are_left_out_with_their_weights() {
    let values = || [1.0, f64::NAN, 3.0, 2.0].into_iter();
    let drawn = Moments::of(values(), None).unwrap();
    assert_eq!((drawn.mean, drawn.count), (2.0, 3));
    assert_near(drawn.std_error, (1.0f64 / 3.0).sqrt());
    let weights = [0.5, 0.2, 0.1, 0.2];
    assert_near(Moments::of(values(), Some(&weights)).unwrap().mean, 1.5);
    assert_eq!(
        [0.625, 0.63, 0.9].map(|level| quantile(values(), Some(&weights), level).unwrap()),
        [1.0, 2.0, 3.0]
    );
}

/// The chance, by the binomial law, that a lower limit from `draws` values is above the true mean.
/// A value is `rare` with probability `rate`, and else `usual`.
fn miss(draws: usize, rate: f64, [usual, rare]: [f64; 2], limit: impl Fn(Moments) -> f64) -> f64 {
    let mut chance = (1.0 - rate).powi(draws as i32);
    let missed = (0..=draws).map(|hits| {
        let values = (0..draws).map(|draw| if draw < hits { rare } else { usual });
        let is_above = limit(Moments::of(values, None).unwrap()) > usual + rate * (rare - usual);
        let own = chance;
        chance *= (draws - hits) as f64 / (hits + 1) as f64 * rate / (1.0 - rate);
        own * f64::from(is_above)
    });
    missed.sum()
}

#[test]
fn limits_keep_their_error_under_rare_events() {
    for (draws, rate) in
        [5, 40, 400].into_iter().flat_map(|n| [1e-3, 0.02, 0.1, 0.5].map(|p| (n, p)))
    {
        for (values, alpha) in
            [[0.0, 1.0], [1.0, 0.0], [0.5, 0.0]].into_iter().zip([0.025, 1e-4, 0.025])
        {
            let valid = |drawn: Moments| drawn.lower_limit(0.0, alpha);
            assert!(miss(draws, rate, values, valid) <= alpha, "{draws} {rate} {values:?}");
            let either =
                |drawn: Moments| drawn.approximate_lower_limit(alpha).unwrap_or(valid(drawn));
            assert!(miss(draws, rate, values, either) <= 2.0 * alpha, "{draws} {rate} {values:?}");
        }
    }
}

#[test]
fn with_no_spread_the_limit_has_a_closed_form() {
    let drawn = Moments::of([0.7; 99].into_iter(), None).unwrap();
    assert_near(drawn.lower_limit(0.2, 0.01), 0.2 + 0.5 * (0.01f64 / 20.0).powf(1.0 / 99.0));
    assert_eq!(drawn.approximate_lower_limit(0.01), None);
}

#[test]
fn the_ranks_around_a_quantile_are_the_textbook_ones() {
    let levels =
        |count, level| Scheme::IndependentPoints(Count::Fixed).quantile_levels(count, level);
    // The median of 100 values lies between the 40th and the 61st.
    assert_eq!(levels(100, 0.5), (Some(0.40), Some(0.61)));
    // 0.95⁷¹ > 0.025 > 0.95⁷², so it takes 72 values for the largest to be an upper limit.
    assert_eq!([71, 72].map(|count| levels(count, 0.95).1), [None, Some(1.0)]);
}

/// From SciPy's `beta.ppf` and `beta.isf`.
#[test]
fn clopper_pearson_limits_are_right_up_to_the_most_trials() {
    for (hits, draws, alpha, low, high) in [
        (9_990, 20_000, 0.025, 0.4925459800043835, 0.506454165392083),
        (10_010, 30_000, 0.025, 0.3283306370803187, 0.33903492218266795),
        (500_000, 1_000_000, 0.4, 0.49987282648232123, 0.5001271735176788),
        (5_000_000, 100_000_000, 0.025, 0.04995729160103549, 0.05004273445177229),
        (50_000_000, 100_000_000, 0.025, 0.4999019968019593, 0.5000980031980407),
        (50_000_000, 100_000_000, 0.3, 0.49997377497444817, 0.5000262250255518),
        (99_900_000, 100_000_000, 1e-06, 0.9989848939019332, 0.9990149523644271),
        (9_000, 100_000_000, 0.025, 8.815018557815952e-05, 9.187885540252696e-05),
    ] {
        let limits = stabilab_estimator::statistics::rate_limits(hits, draws, alpha);
        let tolerance: f64 = 1e-5 * (high - low);
        assert!(
            (limits.0 - low).abs() < tolerance && (limits.1 - high).abs() < tolerance,
            "{hits} of {draws}: {limits:?}"
        );
    }
}

#[test]
fn a_quantile_by_selection_is_that_of_equal_weights() {
    let mut stream = Stream::seed_from_u64(0);
    for count in 0..60 {
        let draw = |_| [f64::NAN, 0.5, stream.random()][stream.random_range(0..3)];
        let values = (0..count).map(draw).collect::<Vec<f64>>();
        let weights = vec![1.0; count];
        for level in (0..=40).map(|step| f64::from(step) / 40.0) {
            let with = |weights| quantile(values.iter().copied(), weights, level);
            assert_eq!(with(None), with(Some(&weights)), "{level} of {values:?}");
        }
    }
}

/// The chance that a lower limit is above the true rate at some count up to 400, exactly.
fn chance_of_ever_erring(count: Count, rate: f64, alpha: f64) -> f64 {
    let scheme = Scheme::IndependentPoints(count);
    let mut unerring = vec![1.0];
    for draws in 1..=400 {
        unerring.push(0.0);
        for hits in (0..=draws).rev() {
            let by_a_hit = if hits > 0 { unerring[hits - 1] * rate } else { 0.0 };
            unerring[hits] = unerring[hits] * (1.0 - rate) + by_a_hit;
        }
        // The limit rises with the hits, so the search for the first that errs starts at the mean.
        let errs =
            |&hits: &usize| scheme.rate_limits(hits as f64 / draws as f64, draws, alpha).0 > rate;
        let first = ((rate * draws as f64) as usize..=draws).find(errs);
        unerring[first.unwrap_or(draws + 1)..].fill(0.0);
    }
    1.0 - unerring.iter().sum::<f64>()
}

#[test]
fn the_limits_after_a_pilot_hold_however_it_decides_when_to_stop() {
    for rate in [0.05, 0.5] {
        assert!(chance_of_ever_erring(Count::ByPilot, rate, 0.05) <= 0.05);
        assert!(chance_of_ever_erring(Count::Fixed, rate, 0.05) > 0.1);
    }
}
