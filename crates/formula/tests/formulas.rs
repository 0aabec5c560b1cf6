//! Formulas read as a mathematician would, and their intervals hold every value.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use stabilab_formula::{Comparison, DefinitionError, Definitions, Formula, Interval};

fn at(text: &str, x: f64, y: f64) -> Option<f64> {
    Formula::parse(text).unwrap().number(|name| Some(if name == "x" { x } else { y }))
}

#[test]
fn precedence_and_functions() {
    let cases = [
        ("-x^2", -9.0),
        ("2^x^2", 512.0),
        ("2^-1", 0.5),
        ("2**x * 2", 16.0),
        ("1 - x - 2", -4.0),
        ("12/x/2", 2.0),
        ("1e2+x", 103.0),
        ("2*-x", -6.0),
        ("min(x, 2, 5) + max(x, -1)", 5.0),
        ("ceil(0.07*100) + floor(x/2)", 8.0),
        ("ln(e) + abs(-x) + sqrt(4) + log2(8)", 9.0),
    ];
    for (text, value) in cases {
        assert_eq!(at(text, 3.0, 0.0), Some(value), "{text}");
    }
    for undefined in ["sqrt(-x)", "x/y", "min(1, ln(-x))", "0*sqrt(-x)", "abs(ln(-x))"] {
        assert_eq!(at(undefined, 3.0, 0.0), None, "{undefined}");
    }
}

#[test]
fn errors_say_where() {
    for (text, column) in
        [("2m", 2), ("1 +", 4), ("(1", 3), ("sin(1)", 1), ("β ? 1", 3), ("sqrt(1, 2)", 7), ("", 1)]
    {
        assert_eq!(Formula::parse(text).unwrap_err().column, column, "{text}");
    }
    assert!(Formula::parse(&"(".repeat(900)).unwrap_err().cause.contains("nested"));
    assert!(Formula::parse(&"1+".repeat(900)).unwrap_err().cause.contains("characters"));
    let Comparison { left: smaller, right: larger, .. } = Comparison::parse("2*a >= b").unwrap();
    assert_eq!((smaller.to_string(), larger.to_string()), ("b".to_owned(), "2*a".to_owned()));
}

#[test]
fn the_divergence_and_its_inverse_match_closed_forms() {
    let near = |text: &str, value: f64| {
        let found = at(text, 0.0, 0.0).unwrap();
        assert!((found / value - 1.0).abs() < 1e-7, "{text} is {found}, not {value}");
    };
    near("kl(1/2, 1/4)", (4f64 / 3.0).ln() / 2.0);
    near("kl(0, 0.3)", -(0.7f64).ln());
    near("kl(1/2, 1/2 + 1e-6)", 2e-12);
    near("kl_inverse(0, 0.1)", 1.0 - (-0.1f64).exp());
    near("kl_inverse(1/2, ln(4/3)/2)", 0.75);
    near("kl_inverse(0.3, 0) + kl_inverse(1, 5)", 1.3);
    assert_eq!(at("kl(1/2, 0)", 0.0, 0.0), Some(f64::INFINITY));
    assert_eq!([at("kl(2, 1/2)", 0.0, 0.0), at("kl_inverse(0, -1)", 0.0, 0.0)], [None; 2]);
}

#[test]
fn binomial_coefficients_are_pascals_and_an_interval_holds_them_all() {
    let mut pascal = vec![vec![1.0_f64]];
    for n in 1..=40 {
        let above = |k: usize| pascal[n - 1].get(k).copied().unwrap_or(0.0);
        pascal.push((0..=n).map(|k| above(k) + above(k.wrapping_sub(1))).collect());
    }

    let formula = Formula::parse("ln_choose(x, y)").unwrap();
    for (n, row) in pascal.iter().enumerate() {
        for (k, ways) in row.iter().enumerate() {
            let n = n as f64;
            let k = k as f64;
            assert!((at("ln_choose(x, y)", n, k).unwrap() - ways.ln()).abs() < 1e-12, "{n} {k}");

            let around = [Interval::new(n - 2.5, n + 1.0), Interval::new(k - 1.0, k + 3.5)];
            let found = formula.evaluate_at(&around);
            assert!(found.low - 1e-12 <= ways.ln() && ways.ln() <= found.high + 1e-12, "{n} {k}");
        }
    }
    for (n, k) in [(3.0, 4.0), (3.0, -1.0), (3.5, 1.0), (3.0, 0.5)] {
        assert_eq!(at("ln_choose(x, y)", n, k), None, "{n} {k}");
    }
}

#[test]
fn definitions_go_in_place_and_neither_circle_nor_explode() {
    let expand = |text: &str, all: &[(String, String)]| {
        let parsed = all.iter().map(|(name, text)| (name.clone(), Formula::parse(text).unwrap()));
        Definitions(parsed.collect()).expand(&Formula::parse(text).unwrap())
    };
    let named = |all: &[(&str, &str)]| {
        all.iter().map(|&(a, b)| (a.to_owned(), b.to_owned())).collect::<Vec<_>>()
    };
    let formula = expand("2*a", &named(&[("a", "b + 1"), ("b", "x^2")])).unwrap();
    assert_eq!(
        (formula.to_string(), formula.number(|_| Some(3.0))),
        ("2*a".to_owned(), Some(20.0))
    );
    let formula = expand("v + E[a^2]", &named(&[("a", "x - v"), ("v", "E[y]")])).unwrap();
    assert_eq!(formula.names(), ["v", "E[a^2]"]);
    assert_eq!(formula.plain_names(), ["y", "x", "y"]);
    assert_eq!(
        expand("a", &named(&[("a", "E[b]"), ("b", "a")])),
        Err(DefinitionError::Circle("a".into()))
    );
    let doubling: Vec<_> =
        (0..60).map(|n| (format!("a{n}"), format!("a{0} + a{0}", n + 1))).collect();
    assert_eq!(expand("a0", &doubling), Err(DefinitionError::TooLarge));
}

fn formulas() -> impl Strategy<Value = String> {
    let leaves =
        prop::sample::select(vec!["x", "y", "0", "1", "2", "3", "0.5"]).prop_map(str::to_owned);
    leaves.prop_recursive(4, 16, 2, |inner| {
        let function = prop::sample::select(vec!["sqrt", "ln", "exp", "tanh", "abs", "-", "ceil"]);
        let operator = prop::sample::select(vec!["+", "-", "*", "/", "^"]);
        prop_oneof![
            (function, inner.clone()).prop_map(|(function, a)| format!("({function}({a}))")),
            (inner.clone(), operator, inner.clone())
                .prop_map(|(a, operator, b)| format!("({a} {operator} {b})")),
            (prop::sample::select(vec!["max", "min", "kl", "kl_inverse"]), inner.clone(), inner)
                .prop_map(|(function, a, b)| format!("{function}({a}, {b})")),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_interval_holds_the_value_at_every_point_of_its_inputs(
        text in formulas(),
        point in [-3.0..3.0f64, -3.0..3.0f64],
        room in [0.0..2.0f64, 0.0..2.0f64],
    ) {
        if let Some(value) = at(&text, point[0], point[1]).filter(|value| value.abs() < 1e6) {
            let around = |name: &str| {
                let centre = point[usize::from(name == "y")];
                Interval::new(centre - room[0], centre + room[1])
            };
            let interval = Formula::parse(&text).unwrap().evaluate(around);
            // No value at all is allowed too, since a claim is then not judged.
            prop_assert!(!(value < interval.low - 1e-6 || value > interval.high + 1e-6), "{value} is outside {interval:?}");
        }
    }

    #[test]
    fn an_enclosure_holds_the_slope_of_a_chord(
        text in formulas(), x in -3.0..3.0f64, y in -3.0..3.0f64, width in 0.001..1.0f64, part in 0.1..1.0f64,
    ) {
        let formula = Formula::parse(&text).unwrap();
        let Some(along) = formula.names().iter().position(|name| name == "x") else { return Ok(()) };
        let input = |name: &String| if name == "x" { Interval::new(x, x + width) } else { Interval::point(y) };
        let found = formula.enclose(&formula.names().iter().map(input).collect::<Vec<_>>(), along);
        if found.value.abs().high < 1e4 && !text.contains("kl") {
            let [from, to] = [x, x + part * width].map(|x| at(&text, x, y));
            prop_assert!(from.is_some() && to.is_some(), "{found:?} is certain of a value");
            let chord = (to.unwrap() - from.unwrap()) / (part * width);
            prop_assert!(found.slope.low - 1e-5 <= chord && chord <= found.slope.high + 1e-5, "{chord} is outside {found:?}");
        }
    }

    #[test]
    fn any_text_is_read_or_refused_at_a_place_inside_it(text in "[-+*/^(),.<=>0-9exmin_ βsqrtEP\\[\\]]{0,30}|\\PC{0,20}") {
        if let Err(error) = Comparison::parse(&text) {
            prop_assert!((1..=text.chars().count() + 1).contains(&error.column));
        }
    }
}
