//! A table's keys, read as their declarations say.

use stabilab_settings::{Content, Key, NOT_NEGATIVE, Node, Reader, Scope, Value, shell_word};

const RADIUS: Key = Key::real("radius", "8/m", NOT_NEGATIVE, "the radius");
const BAGS: Key = Key::count("k", "32", [1, 100], "the number of bags");
const MAP: Key = Key::choice("map", &["centre", "kernel-ridge"], "the map");

fn table(entries: &[(&str, Node)]) -> Node {
    let mut table = Node::table();
    for (key, value) in entries {
        table.set(key, &(0..0), value.clone()).unwrap();
    }
    table
}

fn refusal(key: Key, value: impl Into<Node>) -> String {
    let node = table(&[(key.name, value.into())]);
    let fault = Reader::new(&node, &Scope::at(10, &[])).real(key).unwrap_err();
    format!("{}; {}", fault.cause, fault.fix)
}

#[test]
fn a_formula_is_evaluated_at_the_cells_m_and_recorded_as_it_is_written() {
    let node = table(&[("family.k", "ceil(m / 3)".into())]);
    let scope = Scope::at(16, &[]);
    let top = Reader::new(&node, &scope);
    let family = top.within("family", top.get("family").unwrap()).unwrap();

    assert_eq!(family.count(BAGS).unwrap(), 6);
    assert_eq!(family.real(RADIUS).unwrap(), 0.5);
    let recorded = scope.settings.borrow();
    let written: Vec<_> =
        recorded.iter().map(|(key, of)| format!("{key} {} {}", of.written, of.value)).collect();
    assert_eq!(written, ["family.k ceil(m/3) 6", "family.radius 8/m 0.5"]);
}

#[test]
fn a_value_outside_its_domain_is_refused_with_the_cause() {
    assert!(refusal(RADIUS, "5 - m").contains("is -5 at m = 10"));
    assert!(refusal(RADIUS, "1/(m - 10)").contains("no finite value"));
    assert!(refusal(RADIUS, "1/n").contains("`n` has no value"));
    assert!(refusal(BAGS, "m/4").contains("a whole number"));
    assert!(refusal(BAGS, 101.0).contains("from 1 to 100"));
    assert!(refusal(BAGS, Content::List(vec![1.0.into()])).contains("[sweep]"));
}

#[test]
fn a_word_is_matched_however_it_is_spelled_and_a_slip_gets_the_nearest() {
    let scope = Scope::default();
    let choose = |word: &str| Reader::new(&table(&[("map", word.into())]), &scope).choice(MAP);

    assert_eq!(choose("Kernel_Ridge").unwrap(), "kernel-ridge");
    assert!(choose("center").unwrap_err().fix.contains("`centre`"));
    let unknown =
        Reader::new(&table(&[("radios", 1.0.into())]), &scope).allow_only(&[RADIUS, BAGS]);
    assert!(unknown.unwrap_err().fix.contains("`radius`"));
}

#[test]
fn a_path_reaches_into_bare_kinds_and_lists() {
    let learners = Content::List(vec!["ridge".into(), "knn".into()]).into();
    let mut node = table(&[("learners", learners), ("learners.2.k", 3.0.into())]);

    let second = &node.get("learners").unwrap().items()[1];
    assert_eq!(second, &table(&[("kind", "knn".into()), ("k", 3.0.into())]));
    assert!(node.set("learners.3.k", &(0..0), 1.0.into()).is_err());
}

#[test]
fn a_stored_value_reads_back_as_the_same_text() {
    for text in ["0.1", "18446744073709551615", "007", "1e3", "ridge"] {
        assert_eq!(Value::from(text.to_owned()).to_string(), text);
    }
    assert_eq!(Value::from("007".to_owned()).number(), None);
}

#[cfg(unix)]
#[test]
fn a_shell_takes_any_text_as_one_word() {
    for text in ["", "a b", "it's", "$(date) `date` *", "a\\\nb"] {
        let command = format!("printf %s. {}", shell_word(text));
        let output = std::process::Command::new("sh").args(["-c", &command]).output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), format!("{text}."));
    }
}
