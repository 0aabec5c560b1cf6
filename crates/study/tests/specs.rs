//! A study's specs give its cells, at its own sizes and at any other.

use stabilab_study::{Extensions, Study, to_toml};

const BAGGED: &str = r#"
    seed = 7
    data = { kind = "gaussian-classes", size = 60 }
    family = { kind = "bagging", k = "ceil(m/4)", learner = { kind = "ridge", lambda = "1/m" } }
    verify = ["lemma15", "lemma8"]
    parameters = { lemma15.n = "2*m", lemma8.p = 5 }
    sweep = { "family.cap" = [1, 2] }
"#;

fn study(sizes: &str, rest: &str) -> Study {
    Study::parse(&format!("m = {sizes}\n{rest}"), "study.toml".as_ref()).unwrap()
}

fn ids(study: &Study) -> Vec<String> {
    let cells = study.cells(&Extensions::default()).unwrap().plan.cells;
    cells.into_iter().map(|cell| cell.id).collect()
}

#[test]
fn a_spec_at_another_m_is_the_cell_of_a_study_with_that_m() {
    let small = study("8", BAGGED);
    let at_40 = |spec| small.cell(spec, 40, &Extensions::default()).unwrap().0;
    let cells: Vec<_> = small.specs().unwrap().iter().map(at_40).collect();

    assert_eq!(cells[0].number("family.k"), Some(10.0));
    assert_eq!(cells[1].number("family.learner.lambda"), Some(0.025));
    assert_eq!(
        cells.into_iter().map(|cell| cell.id).collect::<Vec<_>>(),
        ids(&study("40", BAGGED))
    );
}

#[test]
fn a_model_that_is_written_out_gives_the_same_cell() {
    let original = study("8", BAGGED);
    let spec = &original.specs().unwrap()[1];
    let (plan, cell) = original.cell(spec, 8, &Extensions::default()).unwrap();

    let mut model = spec.model(&cell.settings, "lemma15");
    model.data.clone_from(&spec.data);
    let text = to_toml(&model.to_node()).as_table().unwrap().to_string();

    for default in ["p = \"ceil(m/2)\"", "replace = false", "kind = \"absolute\"", "delta = 0.05"] {
        assert!(text.contains(default), "{text}");
    }
    assert!(text.contains("n = \"2*m\"") && !text.contains("lemma8"), "{text}");
    assert_eq!(ids(&study("8", &format!("verify = 'lemma15'\n{text}"))), [plan.id]);
}

#[test]
fn a_key_that_is_set_later_reaches_the_specs() {
    let mut changed = study("8", BAGGED);
    let before = ids(&changed);
    changed.set("family.k", 3.0.into()).unwrap();

    assert_ne!(ids(&changed), before);
    assert_eq!(ids(&changed), ids(&study("8", &BAGGED.replace("\"ceil(m/4)\"", "3"))));
}
