//! `loss`: the kinds that a study can name, and what each needs of the labels and the sets.

use stabilab_estimator::Setup;
use stabilab_hypothesis_set::{Flaw, FormulaLoss, Loss, Sets};
use stabilab_sampler::{Batch, Population, Purpose, stream};
use stabilab_settings::{
    About, Domain, Key, Kind, NOT_NEGATIVE, POSITIVE, Read, Reader, keys_by_kind,
};

use crate::DataPlan;
use crate::places::Places;

pub(crate) const LOSS: Key = Key::of("loss", Domain::Part(loss_keys), "the loss");

const EXAMPLE: &str = "formula = \"min(1, max(0, 1 - u*y))\"";
const MARGIN: Key = Key::real("margin", "1", POSITIVE, "the margin");
const FORMULA: Key = Key::of(
    "formula",
    Domain::Formula { example: EXAMPLE },
    "the loss of the prediction u at the label y",
);
const MU: Key = Key::real("mu", "", NOT_NEGATIVE, "the Lipschitz constant in u");
/// Reads a loss for these labels.
type ReadLoss = fn(&Reader<'_>, &[f64]) -> Read<Loss>;
pub(crate) const LOSSES: [Kind<ReadLoss>; 5] = [
    Kind {
        name: "absolute",
        about: About {
            words: "The distance from prediction to label. With two classes it is the error rate of a \
                guess that is +1 with probability (1 + u)/2.",
            formula: "min(1, |u − y|/2), for the prediction u and label y",
            source: "",
            assumes: "It is Lipschitz, with μ = 1/2.",
        },
        keys: &[],
        quantities: &[],
        build: |_, _| Ok(Loss::Absolute),
    },
    Kind {
        name: "squared",
        about: About {
            words: "The squared distance from prediction to label, scaled to [0, 1].",
            formula: "min(1, (u − y)²/4), for the prediction u and label y",
            source: "",
            assumes: "It is Lipschitz, with μ = 1.",
        },
        keys: &[],
        quantities: &[],
        build: |_, _| Ok(Loss::Squared),
    },
    Kind {
        name: "ramp",
        about: About {
            words: "1 for a wrong sign, falling to 0 once the prediction is right by the margin.",
            formula: "min(1, max(0, 1 − u·y/margin)), for the prediction u and label y",
            source: "",
            assumes: "It is Lipschitz, with μ = 1/margin.",
        },
        keys: &[MARGIN],
        quantities: &[],
        build: |table, _| Ok(Loss::Ramp { margin: table.real(MARGIN)? }),
    },
    Kind {
        name: "zero-one",
        about: About {
            words: "The error rate: 1 unless the prediction has the label's sign.",
            formula: "1 if u·y ≤ 0 up to rounding, else 0, for the prediction u and label y",
            source: "",
            assumes: "It is not Lipschitz, so most stability proofs do not apply.",
        },
        keys: &[],
        quantities: &[],
        build: |_, _| Ok(Loss::ZeroOne),
    },
    Kind {
        name: "formula",
        about: About {
            words: "Your own loss, such as a hinge or a clipped log loss.",
            formula: "any formula of the prediction u and the label y",
            source: "",
            assumes: "For u in [-1, 1] it stays in [0, 1] and is Lipschitz with the stated mu. Both \
                are checked at every label.",
        },
        keys: &[FORMULA, MU],
        quantities: &[],
        build: read_formula,
    },
];

pub(crate) fn loss_keys() -> Vec<(&'static str, &'static [Key<'static>])> {
    keys_by_kind(&LOSSES)
}

fn read_formula(table: &Reader<'_>, labels: &[f64]) -> Read<Loss> {
    let written = table.formula(FORMULA).ok_or_else(|| table.missing(FORMULA.name, EXAMPLE))?;
    let formula = written.formula.clone();
    let fault = |cause: String, fix: &str| table.fault(FORMULA.name, cause, fix);

    if let Some(name) = formula.names().iter().find(|name| !["u", "y"].contains(&name.as_str())) {
        let cause = format!("`{name}` has no value here");
        return Err(fault(cause, "name only the prediction u and the label y"));
    }

    table.record(FORMULA.name, written.compact());
    table.require(MU.name, "mu = 1, the most that the loss changes for each unit of u")?;
    let mu = table.real(MU)?;

    FormulaLoss::certified(formula, mu, labels).map(Loss::Formula).map_err(|flaw| match flaw {
        Flaw::Value { u, y, value } => {
            let value = if value.is_nan() { "has no value".to_owned() } else { format!("is {value}") };
            fault(format!("at u = {u} and y = {y} this loss {value}"), "scale it or clip it with min and max, so that it stays in [0, 1]")
        }
        Flaw::Slope { u, y, slope } => table.fault(
            MU.name,
            format!("near u = {u} at y = {y} the loss has a slope of at least {slope}, which is above {mu}"),
            "state a larger mu; a loss that jumps has none, so use \"zero-one\" for that",
        ),
        Flaw::Unsettled { u, y } => fault(
            format!("near u = {u} at y = {y} it cannot be certified that this loss stays in [0, 1] with slopes up to {mu}"),
            "state a slightly larger mu, and write the formula with u in fewer places and no jump or root of 0",
        ),
    })
}

/// Refuses a formula under which the suprema over one sample's set cannot be certified.
pub(crate) fn check_sets(
    places: &Places,
    Setup { population, family, loss, m, .. }: &Setup,
) -> Read<()> {
    let mut sample = Vec::new();
    let mut refusal = None;
    if let Loss::Formula(_) = loss {
        population.draw_sample(*m, &mut stream(0, Purpose::Sample, *m, 0), &mut sample);
        let sets = Sets::new(population, Batch::single(&sample), population.points());
        // A fit that fails here is reported by the trials.
        let _ = family.visit_sets(&sets, &mut Default::default(), &mut |_, body| {
            refusal = loss.refusal(&body);
            Ok(())
        });
    }
    refusal.map_or(Ok(()), |[cause, fix]| Err(places.fault("loss", cause, fix)))
}

/// Refuses labels that a loss of signs would score wrongly.
pub(crate) fn check_signs(places: &Places, data: &DataPlan, population: &Population) -> Read<()> {
    let whole_labels = data.table.as_ref().and_then(|table| table.whole_labels);
    let cause = match whole_labels {
        Some(count @ 3..) => format!("the target has {count} classes"),
        _ if population.labels().contains(&0.0) => "a label of 0 has none".to_owned(),
        _ => return Ok(()),
    };
    let remedy = match data.table {
        Some(_) => "set `positive` under [data] to the class that is +1",
        None => "give the classes the labels -1 and 1",
    };

    Err(places.fault(
        "loss",
        format!("this loss scores the sign of a label, and {cause}"),
        format!("{remedy}, or use the loss \"squared\" or \"absolute\""),
    ))
}
