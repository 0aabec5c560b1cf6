//! `init`.

use std::path::PathBuf;

use itertools::Itertools;
use stabilab_hypothesis_set::families::FAMILIES;
use stabilab_study::{Error, generator_kinds, read_table_file};

use super::table_keys::TableKeys;
use crate::{pick, terminal};

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("source").required(true).args(["file", "generator", "example"]))]
pub(crate) struct Init {
    /// A table
    #[arg(requires = "target")]
    file: Option<PathBuf>,
    /// The table's column of labels: a name, or a number from 1
    #[arg(long, value_name = "COLUMN", conflicts_with_all = ["generator", "example"])]
    target: Option<String>,
    /// Synthetic data: linear, gaussian-classes, spiked, sine, hypercube, random-labels or logistic
    #[arg(long, value_name = "KIND", conflicts_with = "TableKeys")]
    generator: Option<String>,
    /// A study that ships with stabilab, such as penguins
    #[arg(long, value_name = "NAME", conflicts_with_all = ["family", "TableKeys"])]
    example: Option<String>,
    /// The family of hypothesis sets [default: distillation]
    #[arg(long, value_name = "KIND")]
    family: Option<String>,
    #[command(flatten)]
    keys: TableKeys,
}

/// A family's part of a new study.
struct Template {
    kind: &'static str,
    /// Roughly what a trial costs for each row, against distillation under a linear loss.
    cost: f64,
    text: &'static str,
}

const TEMPLATES: &[Template] = &[
    Template {
        kind: "distillation",
        cost: 1.0,
        text: r#"kind = "distillation"          # every function within gamma of the teacher
gamma = "1/sqrt(m)"            # any number may be a formula of m, and of the loss's Lipschitz constant mu
learner = { kind = "ridge" }   # the teacher

[sweep]
# The first penalty fits well, but Theorem 7 is vacuous for it. The second buys stability with a worse fit.
"family.learner.lambda" = [0.01, "8*mu/m^0.25"]
"#,
    },
    Template {
        kind: "singleton",
        cost: 1.0,
        text: r#"kind = "singleton"             # one hypothesis: classical algorithmic stability
learner = { kind = "ridge" }

[sweep]
# The first penalty fits well, but Theorem 7 is vacuous for it. The second buys stability with a worse fit.
"family.learner.lambda" = [0.01, "8*mu/m^0.25"]
"#,
    },
    Template {
        kind: "bagging",
        cost: 30.0,
        text: r#"kind = "bagging"               # blends of k learners, none with more than cap/k of the weight
k = 32
p = "ceil(m/2)"                # the size of a bag; any number may be a formula of m
cap = 1.5
learner = { kind = "ridge" }

[sweep]
# The first penalty fits well, but Theorem 7 is vacuous for it. The second buys stability with a worse fit.
"family.learner.lambda" = [0.01, "12*mu/m^0.25"]
"#,
    },
    Template {
        kind: "linear-span",
        cost: 8.0,
        text: r#"kind = "linear-span"           # w = Σ α_i x_i over the sample, with ‖α‖₁ ≤ radius

[sweep]
# Its β does not shrink with m, so the stability theorems guarantee something only if the radius does.
"family.radius" = [1, "0.5/m"]
"#,
    },
    Template {
        kind: "anti-distillation",
        cost: 1.0,
        text: r#"kind = "anti-distillation"     # within gamma of the teacher, and within sample_gamma on the sample
gamma = 0.2
sample_gamma = "1/sqrt(m)"
learner = { kind = "ridge" }

[sweep]
# The first penalty fits well, but Theorem 7 is vacuous for it. The second buys stability with a worse fit.
"family.learner.lambda" = [0.01, "8*mu/m^0.25"]
"#,
    },
    Template {
        kind: "mixture",
        cost: 4.0,
        text: r#"kind = "mixture"               # blends of the learners, within an ℓ1 radius of the uniform one

[sweep]
# The first penalties fit well, but Theorem 7 is vacuous for them. The second buy stability with a worse fit.
"family.learners" = [
    [{ kind = "ridge", lambda = 0.001 }, { kind = "ridge", lambda = 0.01 }, { kind = "ridge", lambda = 0.1 }],
    [{ kind = "ridge", lambda = "8*mu/m^0.25" }, { kind = "ridge", lambda = "16*mu/m^0.25" }],
]
"#,
    },
    Template {
        kind: "fixed",
        cost: 25.0,
        text: r#"kind = "fixed"                 # the same set for every sample: classical Rademacher bounds
class = "linear"               # or "stumps", or "all"

[sweep]
# The larger ball fits better, and the smaller has the better guarantee.
"family.radius" = [3, 1]
"#,
    },
    Template {
        kind: "feature-map",
        cost: 25.0,
        text: r#"kind = "feature-map"           # linear predictors on features learned from the sample
map = "centre"                 # or "standardise", or "network"

[sweep]
# The larger ball fits better, and the smaller has the better guarantee.
"family.radius" = [3, 0.25]
"#,
    },
    Template {
        kind: "pcr",
        cost: 15.0,
        text: r#"kind = "pcr"                   # linear predictors on the sample's top principal components
components = 2

[sweep]
# The larger ball fits better, and the smaller has the better guarantee.
"family.radius" = [3, 1]
"#,
    },
    Template {
        kind: "switching",
        cost: 1.0,
        text: "kind = \"switching\"             # all functions if most labels are positive, else only 0\n",
    },
    Template {
        kind: "finite",
        cost: 4.0,
        text: r#"kind = "finite"                # your own list of hypotheses
path = "hypotheses.csv"        # write this: a column for each, with its prediction at each row of the data
slack = 0.1                    # keep those within this of the least sample risk; without it, all
"#,
    },
    Template {
        kind: "gibbs",
        cost: 150.0,
        text: r#"kind = "gibbs"                 # one hypothesis, drawn by its fit; the run ranks every bound on its gap
class = "stumps"               # or path = "hypotheses.csv", with a column of predictions for each
cuts = 200                     # thresholds in each feature, at most; without it, all

[sweep]
# The first posterior is soft and stable. The second draws only among the stumps that fit best.
"family.gamma" = ["sqrt(m)", "inf"]
"#,
    },
];

/// About half a minute of one core, in the units of [`Template::cost`] times rows.
const BUDGET: f64 = 1e8;

pub(super) fn init(
    arguments: &Init,
    typed: &str,
    examples: &[(&str, &str)],
) -> Result<String, Error> {
    if let Some(name) = &arguments.example {
        let name = pick("example", name, examples.iter().map(|(name, _)| *name))?;
        return Ok(examples
            .iter()
            .filter(|example| example.0 == name)
            .map(|(_, text)| *text)
            .collect());
    }

    let asked = arguments.family.as_deref().unwrap_or("distillation");
    let kind = pick("family", asked, FAMILIES.iter().map(|family| family.name))?;
    let template = TEMPLATES.iter().find(|template| template.kind == kind);
    let (cost, text) =
        template.map_or_else(|| (1.0, plain_template(kind)), |of| (of.cost, of.text.to_owned()));
    let DataSection { name, text: data, rows, dimension } = DataSection::of(arguments, typed)?;

    // Above a quarter of the rows, a sample would repeat many of them.
    let largest = [400, 200, 100, 80, 60, 40]
        .into_iter()
        .find(|m| 4 * m <= rows)
        .unwrap_or((rows / 4).max(1));
    let mut sizes: Vec<usize> =
        [largest / 4, largest / 2].into_iter().filter(|&m| m >= 10).chain([largest]).collect();
    let width = dimension as f64;
    let trial = cost
        * (rows as f64 * (1.0 + width / 50.0)
            + largest as f64 * width * (1.0 + width / 50.0) / 10.0);
    let affordable = |sizes: &[usize]| (BUDGET / (trial * 2.0 * sizes.len() as f64)) as usize;
    while sizes.len() > 1 && affordable(&sizes) < 300 {
        sizes.remove(0);
    }

    let trials = affordable(&sizes).clamp(10, 500) / 10 * 10;
    let advice = if trials < 300 {
        "few, to be quick; a verdict on a tail bound takes about 300"
    } else {
        "raise it later, and only the new ones are run"
    };
    let name = toml::Value::from(format!("{name}-{kind}"));
    let family =
        if dimension == 1 { text.replace("components = 2", "components = 1") } else { text };

    Ok(format!(
        "# Run this with: stabilab run FILE.toml\n\
         name = {name}\n\
         seed = 1\n\
         {:<30} # {advice}\n\
         {:<30} # sample sizes, at most a quarter of the {rows} rows\n\
         delta = 0.05                   # a tail bound may fail with this probability\n\
         # loss = \"absolute\"            # the default for two classes, else \"squared\"; or \"ramp\", \"zero-one\"\n\
         \n[data]\n{data}\n[family]\n{family}",
        format!("trials = {trials}"),
        format!("m = [{}]", sizes.iter().join(", ")),
    ))
}

/// For a family with no template of its own: its keys, at their defaults.
fn plain_template(kind: &str) -> String {
    let keys = FAMILIES.iter().filter(|family| family.name == kind).flat_map(|family| family.keys);
    let line = |key: &stabilab_settings::Key<'_>| match key.name {
        "learner" => "learner = { kind = \"ridge\" }\n".to_owned(),
        name => format!("# {name} = {:?}   # {}\n", key.default, key.meaning),
    };
    format!("kind = \"{kind}\"\n{}", keys.map(line).join(""))
}

struct DataSection {
    name: String,
    text: String,
    rows: usize,
    dimension: usize,
}

impl DataSection {
    fn of(arguments: &Init, typed: &str) -> Result<Self, Error> {
        let (Some(file), Some(target)) = (&arguments.file, &arguments.target) else {
            let kind = pick(
                "generator",
                arguments.generator.as_deref().unwrap_or(""),
                generator_kinds().map(|(kind, _)| kind),
            )?;
            let dimension = generator_kinds()
                .find(|(known, _)| *known == kind)
                .map_or(8, |(_, generator)| generator.dimension);
            let rows = 2048;
            return Ok(Self {
                name: kind.to_owned(),
                text: format!("kind = \"{kind}\"\nsize = {rows}\ndimension = {dimension}\n"),
                rows,
                dimension,
            });
        };

        let keys = arguments.keys.to_toml(target);
        let table = read_table_file(file, &arguments.keys.options(target, typed)?)?;
        terminal::tell_of(&table.report);
        let full = file.canonicalize().map_err(Error::reading(file))?;

        let path = full.to_str().ok_or_else(|| {
            Error::Input(format!(
                "a study cannot name {}, which is not Unicode; rename it",
                full.display()
            ))
        })?;

        Ok(Self {
            name: file.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            text: format!("kind = \"csv\"\npath = {}\n{keys}", toml::Value::from(path)),
            rows: table.population.size(),
            dimension: table.population.dimension(),
        })
    }
}
