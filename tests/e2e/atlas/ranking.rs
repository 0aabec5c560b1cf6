//! The ranking of a user's own run, and the search for counterexamples.

use super::{THREE_ROWS, with_the_tables};
use crate::support::{Sandbox, repository};

const GIBBS: &str = "family = { kind = 'gibbs', path = 'atlas-signs.csv', gamma = 6 }";

#[test]
fn a_users_bounds_are_ranked_among_the_rest_unless_they_are_refuted() {
    let sandbox = with_the_tables();
    let claims = "claim = [\n\
        { id = 'nearer', mean = 'abs(mean_gap_sup) <= 0.9*sqrt(mi_one/2)' },\n\
        { id = 'too-near', mean = 'abs(mean_gap_sup) <= mi_one' },\n\
        { id = 'of-the-sample', tail = 'gap_sup <= sqrt(kl_prior/m) + 0.2' },\n]";
    let shown =
        sandbox.run("run", &format!("mode = 'exhaustive'\n{THREE_ROWS}\n{GIBBS}\n{claims}"));
    let ranking = sandbox.csv("run/ranking.csv");

    for about in ["mean", "tail"] {
        let rows = ranking.all(&[("about", about)]);
        assert!(rows.is_sorted_by_key(|row| row.number("bound")), "{rows:?}");
        for row in &rows {
            let less = rows.iter().filter(|of| of.number("bound") < row.number("bound") - 1e-9);
            assert_eq!(row.number("rank"), 1.0 + less.count() as f64, "{row:?}");
            assert!(
                (row.number("ratio") * row.number("truth") - row.number("bound")).abs() < 1e-12
            );
        }
    }

    let row = |claim| ranking.one(&[("claim", claim)]);
    assert_eq!([row("nearer").text("rank"), row("of-the-sample").text("rank")], ["1"; 2]);
    assert!(ranking.all(&[("claim", "too-near")]).is_empty());
    assert!(shown.stdout.contains("nearer (yours)"), "{}", shown.stdout);

    for claim in ["pac-bayes-kl", "mcallester", "occam", "gibbs-stability", "of-the-sample"] {
        assert_eq!(row(claim).text("one_sample"), "TRUE", "{claim}");
    }
    for claim in ["catoni", "xu-raginsky", "wang-mao", "prior-tv", "nearer"] {
        assert_eq!(row(claim).text("one_sample"), "FALSE", "{claim}");
    }
    let page = sandbox.read("run/report.html");
    assert!(page.contains("Ranking") && page.contains("a mean over the hypothesis"));
    assert!(!shown.stdout.contains("member"), "{}", shown.stdout);
}

#[test]
fn init_writes_a_study_that_ranks_every_theory_on_a_users_table() {
    let sandbox = Sandbox::new();
    sandbox.write("table.csv", std::fs::read(repository("tests/faults/classes.csv")).unwrap());
    let study = sandbox.ok(&["init", "table.csv", "--target", "y", "--family", "gibbs"]).stdout;
    sandbox.write("study.toml", study);
    sandbox.ok(&["run", "study.toml", "--trials", "20", "--out", "run"]);

    let ranking = sandbox.csv("run/ranking.csv");
    let theories = [
        "stability",
        "privacy",
        "mutual information",
        "conditional mutual information",
        "PAC-Bayes",
    ];
    assert!(theories.iter().all(|theory| !ranking.all(&[("theory", theory)]).is_empty()));
    assert!(sandbox.path("run/figures/ranking.svg").exists());
}

#[test]
fn falsify_refutes_xu_and_raginsky_with_half_its_constant_and_no_true_claim() {
    let sandbox = with_the_tables();
    let halved = "claim = [{ id = 'halved', mean = 'abs(mean_gap_sup) <= sqrt(mi/(2*m))/2' }]";
    sandbox.write("study.toml", format!("{THREE_ROWS}\n{GIBBS}\n{halved}"));
    let search = |claim: &str| {
        sandbox.stabilab(&[
            "falsify",
            "study.toml",
            "--claim",
            claim,
            "--out",
            claim,
            "--candidates",
            "100",
        ])
    };

    assert_eq!(search("halved").status, 3);
    sandbox.ok(&["run", "halved/study.toml", "--out", "replayed"]);
    let replayed = sandbox.csv("replayed/claims.csv").one(&[("claim", "halved")]);
    assert_eq!(replayed.text("verdict"), "refuted");

    for claim in ["xu-raginsky", "wang-mao", "gibbs-identity", "pac-bayes-kl"] {
        let found = search(claim);
        assert_eq!(found.status, 0, "{}{}", found.stdout, found.stderr);
        // A claim that stands has its left side below its right, even if each sample has its own.
        let (_, ratio) = found.stdout.split_once(", ratio ").unwrap();
        assert!(ratio.lines().next().unwrap().parse::<f64>().unwrap() <= 1.0, "{}", found.stdout);
    }
}

#[test]
fn the_studies_of_the_manual_run_and_rank_their_bounds() {
    let page = std::fs::read_to_string(repository("docs/atlas.md")).unwrap();
    let studies = page.split("```").filter_map(|block| block.strip_prefix("toml\n"));
    let ranked = |study: &str| {
        let sandbox = Sandbox::new();
        sandbox.run("run", &format!("trials = 3\nposteriors = 4\nsearch = false\n{study}"));
        !sandbox.csv("run/ranking.csv").all(&[("about", "mean")]).is_empty()
    };
    assert_eq!(studies.map(ranked).collect::<Vec<_>>(), [true; 2]);
}
