//! A table's keys, read as their declarations say.

use stabilab_settings::{
    About, Content, Domain, Fault, Given, Key, Kind, NOT_NEGATIVE, Node, Part, Read, Reader, Scope,
    Section, Value, keys_by_kind, shell_word,
};

const RADIUS: Key = Key::real("radius", "8/m", NOT_NEGATIVE, "the radius");
const BAGS: Key = Key::count("k", "32", [1, 100], "the number of bags");
const MAP: Key = Key::choice("map", &["centre", "kernel-ridge"], "the map");
const REPLACE: Key = Key::of("replace", Domain::Flag, "whether it repeats");
const MEMBERS: Key = Key::of("members", Domain::Parts(|| keys_by_kind(&KINDS)), "its members");
const KEYS: &[Key] = &[RADIUS, BAGS, MAP, REPLACE, MEMBERS];

const fn kind(name: &'static str, keys: &'static [Key<'static>]) -> Kind<'static, &'static str> {
    Kind { name, about: About::NOTHING, keys, quantities: &[], build: name }
}
const KINDS: [Kind<&str>; 2] = [kind("ball", &[RADIUS]), kind("bags", &[BAGS, REPLACE])];

fn parsed(entries: &[(&str, Node)]) -> Read<Part> {
    Part::parse(&Section::top(&table(entries), &[]), KEYS, &[])
}

fn two_members() -> Node {
    Content::List(vec!["ball".into(), "Bags".into()]).into()
}

fn message(fault: Fault) -> String {
    format!("{}; {}", fault.cause, fault.fix)
}

fn table(entries: &[(&str, Node)]) -> Node {
    let mut table = Node::table();
    for (key, value) in entries {
        table.set(key, &(0..0), value.clone()).unwrap();
    }
    table
}

fn refusal(key: Key, value: impl Into<Node>) -> String {
    let part = parsed(&[(key.name, value.into())]);
    message(part.and_then(|part| Reader::new(&part, &Scope::at(10, &[])).real(key)).unwrap_err())
}

#[test]
fn one_part_gives_its_values_at_every_m_and_they_are_recorded_as_written() {
    let part = parsed(&[("k", "ceil(m / 3)".into())]).unwrap();

    for (m, expected) in [(16, ["ceil(m/3) 6", "8/m 0.5"]), (4, ["ceil(m/3) 2", "8/m 2"])] {
        let scope = Scope::at(m, &[]);
        let family = Reader::at("family", &part, &scope);
        assert_eq!(family.count(BAGS).unwrap(), m.div_ceil(3));
        assert_eq!(family.real(RADIUS).unwrap(), 8.0 / m as f64);

        let recorded = scope.settings.borrow();
        let shown = |key: &str| format!("{} {}", recorded[key].written, recorded[key].value);
        assert_eq!(["family.k", "family.radius"].map(shown), expected);
    }
}

#[test]
fn a_value_of_the_wrong_type_is_refused_when_it_is_parsed() {
    let refused = |key, value: Node| message(parsed(&[(key, value)]).unwrap_err());

    assert!(refused("radius", "1 +".into()).contains("cannot read this formula"));
    assert!(refused("radius", Content::Flag(true).into()).contains("expected a number"));
    assert!(refused("replace", "yes".into()).contains("true or false"));
    assert!(refused("members", 3.0.into()).contains("`members.1` must be a table"));
}

#[test]
fn a_kind_that_a_program_adds_is_taken_and_any_other_is_refused_when_it_is_built() {
    let build = |entries: &[(&str, Node)]| {
        let part = Part::parse_kind(&Section::top(&table(entries), &[]), || keys_by_kind(&KINDS));
        let kinds = KINDS.into_iter().chain([kind("own", &[])]);
        Reader::at("family", &part.unwrap(), &Scope::default()).kind(kinds).map_err(message)
    };

    assert_eq!(build(&[("kind", "own".into())]), Ok("own"));
    let with_a_key = build(&[("kind", "own".into()), ("radius", 1.0.into())]);
    assert!(with_a_key.unwrap_err().contains("unknown key `family.radius`"));
    let misspelt = build(&[("kind", "bal".into()), ("radius", 1.0.into())]);
    assert!(misspelt.unwrap_err().contains("`ball`"));
    assert!(build(&[("radius", 1.0.into())]).unwrap_err().contains("`family.kind` is missing"));
}

#[test]
fn a_part_is_spelled_out_changed_and_written_back() {
    let mut part = parsed(&[("members", two_members())]).unwrap();
    assert!(part.amount_mut("members.2.k").is_none());

    part.spell_out("family", &|key| key.starts_with("family.members."));
    let (key, amount) = part.amount_mut("members.2.k").unwrap();
    assert!(key.admit(101.0).is_err());
    *amount = 7.0.into();
    part.set("map", Given::Word("centre"));

    let expected = table(&[
        ("map", "centre".into()),
        ("members", two_members()),
        ("members.1.radius", "8/m".into()),
        ("members.2.k", 7.0.into()),
        ("members.2.replace", Content::Flag(false).into()),
    ]);
    assert_eq!(part.to_node(), expected);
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
    let choose = |word: &str| Reader::new(&parsed(&[("map", word.into())])?, &scope).choice(MAP);

    assert_eq!(choose("Kernel_Ridge").unwrap(), "kernel-ridge");
    assert!(choose("center").unwrap_err().fix.contains("`centre`"));
    assert!(parsed(&[("radios", 1.0.into())]).unwrap_err().fix.contains("`radius`"));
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
