//! The search refutes what is false, spares what is true, and gives the same on any threads.

use std::path::Path;

use stabilab_bounds::Verdict;
use stabilab_engine::{Silent, evaluate};
use stabilab_falsify::{Effort, Falsification, FalsifyOptions, falsify};
use stabilab_study::{Extensions, Study};

fn search(inequality: &str, out: &Path, threads: usize) -> Falsification {
    let text = format!(
        "m = 4\nloss = 'absolute'\ndata = {{ kind = 'linear', size = 20 }}\n\
         family = {{ kind = 'singleton', learner = 'mean' }}\n[[claim]]\nid = 'mine'\nmean = '{inequality}'"
    );
    let study = Study::parse(&text, "study.toml".as_ref()).unwrap();
    let mut options = FalsifyOptions::new("mine", out);
    options.effort = Effort::Candidates(150);
    options.threads = Some(threads);
    falsify(&study, &Extensions::default(), &options, &Silent).unwrap()
}

/// The verdict of an ordinary run of the study that a search has written.
fn verdict_on_its_own(out: &Path) -> Verdict {
    let cells =
        evaluate(&Study::open(&out.join("study.toml")).unwrap(), &Extensions::default()).unwrap();
    cells[0].judgements.iter().find(|row| row.claim == "mine").unwrap().verdict
}

/// At m = 1 with two labels, the mean's gap is half of its β.
#[test]
fn a_false_claim_gets_the_same_counterexample_on_any_threads() {
    let folders = [1, 3].map(|threads| {
        let folder = tempfile::tempdir().unwrap();
        let found = search("gap_sup <= beta/4", folder.path(), threads);
        assert_eq!(found.instance.unwrap().judgement.verdict, Verdict::Refuted);
        assert_eq!(verdict_on_its_own(folder.path()), Verdict::Refuted);
        folder
    });

    let [one, other] =
        folders.each_ref().map(|folder| std::fs::read(folder.path().join("study.toml")).unwrap());
    assert_eq!(one, other);
}

/// Bousquet and Elisseeff's bound on the mean gap.
#[test]
fn a_true_claim_gets_its_tightest_instance() {
    let folder = tempfile::tempdir().unwrap();
    let tightest = search("gap_sup <= beta", folder.path(), 2).instance.unwrap().judgement;
    assert!(tightest.verdict != Verdict::Refuted && tightest.ratio() > Some(0.25), "{tightest:?}");
    assert_eq!(verdict_on_its_own(folder.path()), tightest.verdict);
}

#[test]
fn each_swept_parameter_of_a_claim_is_searched() {
    let text = "m = 4\ndata = { kind = 'linear', size = 20 }\nfamily = { kind = 'singleton', learner = 'mean' }\n\
                sweep = { 'parameters.mcdiarmid.t' = [0.3, '1/m'] }\nloss = 'absolute'";
    let study = Study::parse(text, "study.toml".as_ref()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let mut options = FalsifyOptions::new("mcdiarmid", folder.path());
    options.effort = Effort::Candidates(150);

    let found = falsify(&study, &Extensions::default(), &options, &Silent).unwrap();
    assert_eq!((found.kinds, found.refuted), (2, false));
}
