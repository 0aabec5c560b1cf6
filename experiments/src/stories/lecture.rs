//! The lecture's story, and the outside checks beside their published values.

use itertools::Itertools;
use stabilab_estimator::names;
use stabilab_findings::{CellFindings, CsvTable};
use stabilab_report::{Axis, Figure, Mark, Point, Series, brief, setting};
use stabilab_study::Error;

use super::parts::{change, in_words, point};
use crate::experiment::{Outcome, Outcomes, Story, Table, header, needed};

/// The expected accuracy on the sample at m = 1000, by the number of features, in closed form.
const CLOSED_FORM: [(f64, f64); 2] = [(100.0, 0.60733), (1000.0, 0.80601)];
/// Dwork et al. (Science, 2015) report "over 63 %" on training and holdout.
const PUBLISHED_ACCURACY: f64 = 0.63;
/// A leave-one-out change that counts as large.
const FAR: f64 = 0.2;

/// A quantity along a sweep of one number.
fn along(outcome: &Outcome, quantity: &str, label: &str, mark: Mark) -> Series {
    let at = |cell: &CellFindings| {
        point(cell.plan.number(&outcome.findings.swept_keys[0])?, cell, quantity)
    };
    Series::new(label, mark, outcome.findings.cells.iter().filter_map(at))
}

/// The sweeps of noise, of the number of features, and of the mechanism.
pub(crate) fn adaptive(outcomes: &Outcomes) -> Result<Story, Error> {
    let noise = outcomes.of("adaptive")?;
    let features = outcomes.of("adaptive-overfitting")?;
    let exact = &noise.findings.cells[0];
    let noisy = noise.last();

    let mut findings = vec![format!(
        "An analyst asks for the mean of many random features, and builds a vote from the answers. With exact answers, the vote reaches a sample accuracy of {} where the truth is {}. \
         With Gaussian noise ({}), the gap {}, and the worst query error {}.",
        in_words(exact, "accuracy_sample")?,
        in_words(exact, "accuracy_true")?,
        setting(&noise.findings, noisy),
        change("gap", exact, noisy)?,
        change("query_error", exact, noisy)?,
    )];

    for (count, expected) in CLOSED_FORM {
        let cell = features
            .findings
            .cells
            .iter()
            .find(|cell| cell.plan.number("adaptive.features") == Some(count));
        let measured = in_words(needed(cell, "cell with a closed form")?, "accuracy_sample")?;
        findings.push(format!("With {count} features the sample accuracy is {measured}; the closed form gives {expected}."));
    }

    let title = |what: &str| format!("{what}, at m = {}", exact.plan.m);
    let sigma = || Axis::linear("noise σ of each answer");
    let figures = vec![
        Figure::new("overfitting", title("The vote's accuracy under exact answers"), Axis::log("features"), Axis::linear("accuracy"))
            .with(along(features, "accuracy_sample", "on the sample", Mark::Line))
            .with(along(features, "accuracy_true", "true", Mark::Line))
            .with(Series::new("closed form", Mark::Points, CLOSED_FORM.map(|(x, y)| Point::new(x, y))))
            .with_caption("Labels and features are independent coin flips. Bands are 95 % intervals."),
        Figure::new("noise", title("The gap and the query error against the noise"), sigma(), Axis::log("value"))
            .with(along(noise, "gap", "gap of the vote", Mark::Line))
            .with(along(noise, "query_error", "worst query error", Mark::Line))
            .with_caption("The Gaussian mechanism. Bands are 95 % intervals."),
        Figure::new("tv", title("The TV distance of the answers and of the vote"), sigma(), Axis::log("TV distance"))
            .with(along(noise, "tv", "exact, for all the answers", Mark::Bound))
            .with(along(noise, "tv_answers", "lower bound from the answers", Mark::Line))
            .with(along(noise, "tv_vote", "lower bound from the vote", Mark::Line))
            .with_caption("The distance between the outputs on two neighbouring samples. Bands are 95 % intervals."),
    ];
    Ok(Story { findings, figures, ..Story::default() })
}

/// Exact answers and Thresholdout, first without signal and then with it.
pub(crate) fn reusable_holdout(outcomes: &Outcomes) -> Result<Story, Error> {
    let all = &outcomes.of("reusable-holdout")?.findings;
    let (exact, guarded) = needed(all.cells.iter().next_tuple(), "two cells")?;
    let findings = vec![format!(
        "An analyst picks random features by checking each on a holdout set. Where the true accuracy is {}, that holdout reports {}; Dwork et al. published over {PUBLISHED_ACCURACY}. Guarded by their noisy Thresholdout, it reports {}.",
        in_words(exact, "accuracy_true")?,
        in_words(exact, "accuracy_reported")?,
        in_words(guarded, "accuracy_reported")?,
    )];

    let row = |cell: &CellFindings| {
        Ok::<_, Error>(vec![
            needed(cell.plan.number("adaptive.signal"), "signal")?.to_string(),
            if cell.plan.has("mechanism=thresholdout") { "Thresholdout" } else { "plain" }
                .to_owned(),
            in_words(cell, "accuracy_sample")?,
            in_words(cell, "accuracy_reported")?,
            in_words(cell, "accuracy_true")?,
        ])
    };

    let table = Table {
        caption: "The accuracy of the analyst's classifier.".to_owned(),
        header: header([
            "features that bear on the label",
            "holdout",
            "in training",
            "on the holdout",
            "in truth",
        ]),
        rows: all.cells.iter().map(row).try_collect()?,
    };

    let series = |(quantity, label)| {
        let points =
            all.cells.iter().enumerate().filter_map(|(x, cell)| point(x as f64, cell, quantity));
        Series::new(label, Mark::Points, points)
    };
    let settings = Axis::categories(all.cells.iter().map(|cell| setting(all, cell)));
    let figure = Figure::new("holdout", format!("The reusable holdout, at m = {}", exact.plan.m), settings, Axis::linear("accuracy"))
        .with_all([("accuracy_sample", "training"), ("accuracy_reported", "holdout"), ("accuracy_true", "true")].map(series))
        .with(Series::new("published", Mark::Points, [Point::new(0.0, PUBLISHED_ACCURACY)]))
        .with_caption("Means with their 95 % intervals. Dwork et al. (Science, 2015) give “over 63 %” for training and holdout.");
    Ok(Story { findings, tables: vec![table], figures: vec![figure], ..Story::default() })
}

/// A plain and a subbagged learner at a small size, and then the plain one at the published size.
pub(crate) fn subbagging(outcomes: &Outcomes) -> Result<Story, Error> {
    let (plain, bagged) =
        needed(outcomes.of("subbagging")?.findings.cells.iter().collect_tuple(), "two cells")?;
    let table = CsvTable::read(&outcomes.of("subbagging")?.folder.join("extras/loo-curve.csv"))?;

    let curve = |cell: &CellFindings| {
        let own = table.rows.iter().filter(|row| table.field(row, "cell") == cell.plan.name());
        let numbers = own.filter_map(|row| {
            let [change, share, low, high] =
                ["change", "share", "ci_low", "ci_high"].map(|column| table.number(row, column));
            Some([change.filter(|&change| change > 0.0)?, share?, low?, high?])
        });
        numbers.collect_vec()
    };

    let curves = [plain, bagged].map(curve);
    let far =
        needed(curves[0].iter().position(|[change, ..]| *change >= FAR - 1e-9), "large change")?;
    let [before, after] = [0, 1].map(|index| {
        let [_, share, low, high] = curves[index][far].map(|share| brief(100.0 * share.max(0.0)));
        format!("{share} % ({low} to {high})")
    });
    let published = outcomes.of("subbagging-plain")?.last();

    let findings = vec![
        format!(
            "At m = {}, leaving one point out moves the prediction of logistic regression by more than {} for {before} of the points. Averaged over random halves of the sample (subbagged), it does so for {after}.",
            plain.plan.m,
            brief(curves[0][far][0])
        ),
        format!(
            "The mean change is {} for the plain learner, and {} for the subbagged one.",
            in_words(plain, names::LOO_CHANGE)?,
            in_words(bagged, names::LOO_CHANGE)?
        ),
        format!(
            "At the size of Soloff, Barber and Willett (JMLR, 2024), m = {}, the plain learner's mean change is {}.",
            published.plan.m,
            in_words(published, names::LOO_CHANGE)?
        ),
    ];

    let series = |(label, curve): (&str, &Vec<[f64; 4]>)| {
        Series::new(
            label,
            Mark::Curve,
            curve.iter().map(|&[x, y, low, high]| Point::new(x, y).within(low, high)),
        )
    };

    let title = format!("How far one point moves a prediction, at m = {}", plain.plan.m);
    let figure = Figure::new("subbagging", title, Axis::log("leave-one-out change"), Axis::log("share of points above it"))
        .with_all(["plain", "subbagged"].into_iter().zip(&curves).map(series))
        .with_caption("Logistic regression with a weak penalty, alone and averaged over half-samples. Bands are 95 % intervals.");
    Ok(Story { findings, figures: vec![figure], ..Story::default() })
}
