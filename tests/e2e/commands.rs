//! `init`, `data`, `claims`, `bound`, and the shape of the run folder.

use crate::support::Sandbox;

#[test]
fn bound_evaluates_the_printed_formulas() {
    let sandbox = Sandbox::new();
    let m = 1000.0f64;
    let delta = 0.05f64;
    let beta = 0.001;
    let spread = 1.0 + 2.0 * beta * m;
    let privacy = |top: f64| {
        1f64.exp().sqrt() * 0.03 + 4.0 * ((1.0 / m + 2.0 * beta) * (top / delta).ln()).sqrt()
    };
    let expected = [
        ("thm7", 0.01 + spread * ((1.0 / delta).ln() / (2.0 * m)).sqrt()),
        ("thm10", (0.04 + spread * ((2.0 / delta).ln() / (2.0 * m)).sqrt()).min(privacy(6.0))),
        ("thm17", (0.04 + 8.0 * spread * ((3.0 / delta).ln() / m).sqrt()).min(privacy(3.0))),
        ("lemma13", (5.0 * (2.0 / delta).ln() / (2.0 * m)).sqrt()),
    ];
    for (claim, value) in expected {
        let output = sandbox.ok(&[
            "bound",
            claim,
            "beta=1/m",
            "m=1000",
            "delta=0.05",
            "chi_bar=0.01",
            "rademacher=0.02",
            "chi=0.03",
        ]);
        assert!((output.stdout.trim().parse::<f64>().unwrap() - value).abs() < 1e-14, "{claim}");
    }
    let theorem6 =
        sandbox.ok(&["bound", "thm6", "--form", "printed", "m=50", "transductive_max=0"]).stdout;
    assert!((theorem6.trim().parse::<f64>().unwrap() - 0.503).abs() < 1e-3);
    assert!(sandbox.refused(&["bound", "thm7", "m=10"]).contains("rademacher, chi_bar, beta"));
    assert!(sandbox.refused(&["bound", "thm_8"]).contains("did you mean"));
    assert!(sandbox.refused(&["bound", "gap-cv", "chi_bar=0.1", "delta=2"]).contains("below 1"));
}

#[test]
fn claims_lists_every_statement_of_the_paper() {
    let listing = Sandbox::new().ok(&["claims"]).stdout;
    let ids = "lemma4 lemma4-mean gap-sensitivity gap-rademacher gap-cv thm7 thm10 thm17 lemma13 thm6 lemma14 lemma15 lemma8 lemma9 \
               lemma16 prop18 weak-stability lemma11 lemma12 mixture-beta mixture-diameter mixture feature-map-beta feature-map \
               distillation-beta distillation bagging-count bagging-beta bagging-rademacher bagging anti-distillation-beta \
               anti-distillation pcr-projection fixed-ball";
    for id in ids.split(' ') {
        assert!(listing.contains(&format!("\n{id}  (")), "{id}");
    }
}

#[test]
fn init_writes_a_study_that_runs_from_any_folder_for_every_family() {
    let home = Sandbox::new();
    let elsewhere = Sandbox::new();
    home.write("my \"birds\".csv", stabilab_study::PENGUINS);
    elsewhere.write("hypotheses.csv", "1,-1\n".repeat(333));
    for family in stabilab_hypothesis_set::families::FAMILIES.iter().map(|kind| kind.name) {
        let study = home
            .ok(&[
                "init",
                "my \"birds\".csv",
                "--target",
                "species",
                "--positive",
                "Adelie",
                "--family",
                family,
            ])
            .stdout;
        elsewhere.write("s.toml", study).ok(&["run", "s.toml", "--trials", "3", "--out", family]);
        assert!(
            elsewhere
                .csv(&format!("{family}/cells.csv"))
                .0
                .iter()
                .all(|cell| 4.0 * cell.number("m") <= cell.number("rows"))
        );
    }
    let guarantees =
        elsewhere.csv("distillation/claims.csv").all(&[("claim", "thm7"), ("m", "80")]);
    assert_eq!(
        [guarantees[0].text("guarantee"), guarantees[1].text("guarantee")],
        ["vacuous", "proved"]
    );
    for (generator, _) in stabilab_study::generator_kinds() {
        elsewhere
            .write("s.toml", home.ok(&["init", "--generator", generator]).stdout)
            .ok(&["run", "s.toml", "--trials", "2"]);
        assert!(elsewhere.path(&format!("out/{generator}-distillation/summary.csv")).exists());
    }
}

#[test]
fn data_shows_what_was_understood() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "=size;kind;sold\n1,5;a;yes\n2,5;b;no\nNA;a;no\n0,5;b;yes\n");
    let json: serde_json::Value =
        serde_json::from_str(&sandbox.ok(&["data", "t.csv", "--target", "sold", "--json"]).stdout)
            .unwrap();
    let understood =
        serde_json::json!([json["rows"], json["dropped"], json["labels"], json["features"]]);
    assert_eq!(understood, serde_json::json!([3, 1, "binary", ["=size", "kind"]]));
    let shown = sandbox.ok(&["data", "t.csv", "--target", "3"]);
    assert!(shown.stdout.contains("2 rows are +1") && shown.stderr.contains("Dropped 1 row"));
    let dumped = sandbox
        .ok(&["data", "t.csv", "--target", "sold", "--scale", "none", "--ignore", "kind", "--dump"])
        .stdout;
    assert_eq!(dumped, "'=size,sold\n1.5,1\n2.5,-1\n0.5,1\n");
}

#[test]
fn the_run_folder_has_the_promised_columns_and_swept_cells_share_their_samples() {
    let sandbox = Sandbox::new();
    let study = "m = 10\ntrials = 5\nmeasure = ['gap_sup']\ndata = { kind = 'hypercube', size = 99 }\n\
                 family.kind = 'fixed'\nsweep.'family.radius' = [0.5, '10/m']";
    sandbox.run("s", study);
    let headers = [
        ("summary", "quantity,estimate,std_error,ci_low,ci_high,lower,upper,basis,trials"),
        (
            "claims",
            "claim,form,verdict,guarantee,measured,bound_low,bound_high,ratio,violations,trials,note",
        ),
        ("trials", "trial,status,weight,gap_sup"),
        ("cells", "partial,trials"),
        ("witnesses", "witness"),
    ];
    for (file, columns) in headers {
        assert!(
            sandbox
                .read(&format!("s/{file}.csv"))
                .starts_with(&format!("cell,m,family.radius,{columns}")),
            "{file}"
        );
    }
    // Under a linear loss, Ψ on one sample is proportional to the radius.
    let trials = sandbox.csv("s/trials.csv");
    for (half, whole) in
        trials.all(&[("family.radius", "0.5")]).iter().zip(trials.all(&[("family.radius", "10/m")]))
    {
        assert!(
            (2.0 * half.number("gap_sup") - whole.number("gap_sup")).abs() < 1e-12
                && half.text("cell") != whole.text("cell")
        );
    }
    sandbox.ok(&["run", "s/study.toml", "--out", "again"]);
    sandbox.assert_same_bytes("s", "again");
}

#[test]
fn every_command_has_an_example_and_completes() {
    let sandbox = Sandbox::new();
    let script = sandbox.ok(&["completions", "bash"]).stdout;
    for command in
        "run reproduce init data explain claims bound report replay merge slurm falsify completions"
            .split(' ')
    {
        let help = sandbox.ok(&[command, "--help"]).stdout;
        assert!(
            help.split_once("Example")
                .is_some_and(|(_, example)| example.contains(&format!("stabilab {command}"))),
            "{command}"
        );
        assert!(script.contains(command));
    }
}
