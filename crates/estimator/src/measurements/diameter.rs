//! The diameter Δ of Definition 3.

use crate::definitions::largest_width;
use crate::search::Objective;
use crate::worst_case::Case;
use crate::{Group, Measurement, Needs, Quantity, Setup, Subject, WorstCase, names};

const PROVED: (&str, &str) = (names::DIAMETER_PROVED, "the proved Δ");

pub(super) const DIAMETER: Measurement<Setup> = Measurement {
    quantities: &[
        Quantity {
            column: names::DIAMETER_BAR,
            ..Quantity::largest(names::DIAMETER, "Δ, diameter")
                .needing(Needs::UnseenRows)
                .explained(
                    "The width of the set: how much its members differ in loss on the sample's own \
                 points. A set of one hypothesis has 0.",
                    "Δ = sup over S of E_{z in S} sup over h, h′ in H_S of L(h′, z) − L(h, z)",
                    "Foster et al., Definition 3",
                )
        }
        .shown_as("Δ", Group::Stability)
        .below(PROVED),
        Quantity::mean(names::DIAMETER_BAR, "average diameter")
            .needing(Needs::UnseenRows)
            .explained(
                "The width of the set, in loss on the sample's own points, at an average sample.",
                "Δ̄ = E_S E_{z in S} sup over h, h′ in H_S of L(h′, z) − L(h, z)",
                "Foster et al., Definition 3",
            )
            .shown_as("mean Δ", Group::Other)
            .below(PROVED),
    ],
    worst_cases: &[WorstCase {
        quantity: names::DIAMETER,
        measure: |workspace, witness| {
            witness.value = workspace.at_own_points(&witness.rows(), &[], |_, _, _| {})?;
            Ok(())
        },
        search: Some(Objective::Diameter),
        case: Case::Sample,
    }],
    pass: |known| {
        Setup::pass("diameter", |trial| trial.neighbourhood())
            .value(names::DIAMETER_BAR, 0.0..=1.0, |found| found.diameter)
            .proved_within(0.0, known.proved_bound(names::DIAMETER).unwrap_or(1.0))
            .finish()
            .by_counts()
            .announcing(|trial| trial.shared.asked.diameter = true)
    },
};

pub(super) const AT_THE_WIDEST_POINT: Measurement<Setup> = Measurement {
    quantities: &[Quantity::largest(names::DIAMETER_MAX, "diameter at the widest sample point")
        .needing(Needs::UnseenRows)
        .explained(
            "The most that two members of the set differ in loss at any one of the sample's own \
             points. Δ takes the mean over those points, so it is never larger.",
            "Δ_max = sup over S, z in S and h, h′ in H_S of L(h′, z) − L(h, z)",
            "after Foster et al., Definition 3",
        )
        .shown_as("Δ at the widest point", Group::Stability)
        .below(PROVED)
        .on_request()],
    worst_cases: &[WorstCase {
        quantity: names::DIAMETER_MAX,
        measure: |workspace, witness| {
            let rows = witness.rows();
            let ranges = workspace.ranges_at(&rows, &rows)?;
            witness.value = largest_width(&ranges, 0..ranges.low.len());
            Ok(())
        },
        search: Some(Objective::Diameter),
        case: Case::Sample,
    }],
    pass: |_| {
        Setup::pass("diameter-max", |trial| trial.neighbourhood())
            .value(names::DIAMETER_MAX, 0.0..=1.0, |found| found.diameter_max)
            .finish()
            .by_counts()
            .announcing(|trial| trial.shared.asked.diameter_max = true)
            .free_beside("diameter")
    },
};
