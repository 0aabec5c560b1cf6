//! The Gibbs posterior against another program's enumeration.

use super::{THREE_ROWS, assert_equal, expected, with_the_tables, wrongly_refuted};

const CASES: [(&str, &str); 3] = [("signs", "6"), ("signs", "inf"), ("amounts", "9")];
const INFORMATIONS: [&str; 6] = ["mi", "lautum", "mi_one", "cmi", "cmi_one", "cmi_loss"];

fn study(top: &str, class: &str, gamma: &str) -> String {
    format!(
        "{top}\n{THREE_ROWS}\nparameters.catoni.lambda = 1\n\
         family = {{ kind = 'gibbs', path = 'atlas-{class}.csv', gamma = '{gamma}' }}"
    )
}

#[test]
fn exhaustive_mode_gives_every_quantity_and_bound() {
    for (class, gamma) in CASES {
        let sandbox = with_the_tables();
        sandbox.run("run", &study("mode = 'exhaustive'", class, gamma));
        let [summary, ranking] =
            ["summary", "ranking"].map(|of| sandbox.csv(&format!("run/{of}.csv")));
        let bound = |claim: &str| ranking.one(&[("claim", claim)]).number("bound");
        let values = expected(&format!("{class} {gamma}"));

        for (name, value) in &values {
            let found = match name.as_str() {
                "quantile" => ranking.one(&[("claim", "occam")]).number("truth"),
                "pac-bayes-kl" | "mcallester" | "catoni" | "occam" => bound(name),
                _ => {
                    let row = summary.one(&[("quantity", name)]);
                    assert_eq!(row.text("basis"), "exact", "{name}");
                    row.number("estimate")
                }
            };
            assert_equal(found, *value, name);
        }

        let of = |wanted: &str| values.iter().find(|(name, _)| name == wanted).unwrap().1;
        let mean_bounds = [
            ("xu-raginsky", (of("mi") / 6.0).sqrt()),
            ("bu-zou-veeravalli", (of("mi_one") / 2.0).sqrt()),
            ("steinke-zakynthinou", (2.0 * of("cmi") / 3.0).sqrt()),
            ("individual-cmi", (2.0 * of("cmi_one")).sqrt()),
            ("wang-mao", (2.0 * of("cmi_loss")).sqrt()),
            ("gibbs-stability", (gamma.parse::<f64>().unwrap() / 6.0).tanh()),
            ("prior-tv", of("tv")),
            ("privacy", (of("privacy_epsilon") / 2.0).tanh()),
        ];
        for (claim, value) in mean_bounds {
            assert_equal(bound(claim), value, claim);
        }

        let identity = sandbox.csv("run/claims.csv").one(&[("claim", "gibbs-identity")]);
        assert_eq!(
            identity.text("verdict"),
            if gamma == "inf" { "not-applicable" } else { "holds" }
        );
        assert!(wrongly_refuted(&sandbox, "run").is_empty());
    }
}

#[test]
fn sampled_brackets_hold_the_exact_values_and_narrow_with_more_posteriors() {
    for (class, gamma) in CASES {
        let sandbox = with_the_tables();
        let sweep = "trials = 600\nsweep.posteriors = [4, 128]";
        sandbox.run("run", &study(sweep, class, gamma));
        let summary = sandbox.csv("run/summary.csv");

        for (name, value) in expected(&format!("{class} {gamma}")) {
            let rows = summary.all(&[("quantity", &name)]);
            if ["tv", "privacy_epsilon"].contains(&name.as_str()) {
                let holds = |ends: [f64; 2]| ends[0] <= value + 1e-9 && value <= ends[1] + 1e-9;
                let upper = |text: &str| text.parse().unwrap_or(f64::INFINITY);
                assert!(
                    holds([rows[0].number("estimate"), upper(rows[0].text("upper"))]),
                    "{rows:?}"
                );
            } else if value.is_infinite() {
                assert_eq!(rows[1].number("estimate"), value, "{name}");
            } else if INFORMATIONS.contains(&name.as_str()) {
                // Each end is allowed twice the margin of its 95 % interval.
                for row in &rows {
                    let low = 2.0 * row.number("ci_low") - row.number("estimate");
                    let high = 2.0 * row.number("ci_high") - row.number("upper");
                    assert!(low <= value && value <= high, "{value} is outside {row:?}");
                    assert_eq!(row.text("basis"), "bracket");
                }
                let width =
                    |line: usize| rows[line].number("upper") - rows[line].number("estimate");
                assert!(width(1) < width(0) / 2.0 && width(1) < 0.3 * value, "{rows:?}");
            }
        }
        assert!(wrongly_refuted(&sandbox, "run").is_empty());
    }
}

/// With four posteriors the plug-in value is far too low, and a bound that took it would be too.
#[test]
fn a_bound_and_a_users_claim_take_the_high_end_of_an_information() {
    let sandbox = with_the_tables();
    let claim = "claim = [{ id = 'mine', mean = '0.44 <= mi' }]";
    sandbox.run("run", &study(&format!("trials = 3000\nposteriors = 4\n{claim}"), "signs", "6"));

    let mi = sandbox.csv("run/summary.csv").one(&[("quantity", "mi")]);
    assert!(mi.number("estimate") < 0.4, "{mi:?}");
    let ranked = sandbox.csv("run/ranking.csv").one(&[("claim", "xu-raginsky")]);
    assert_equal(ranked.number("bound"), (mi.number("upper") / 6.0).sqrt(), "xu-raginsky");
    let mine = sandbox.csv("run/claims.csv").one(&[("claim", "mine")]);
    assert_eq!(mine.text("verdict"), "inconclusive");
}

/// `pac-bayes-kl` rests on E exp(m·kl(R̂‖R)) ≤ 2√m, which Maurer proved from m = 8 on. That mean is
/// at most this sum.
#[test]
fn maurers_constant_holds_below_eight_points_too() {
    for m in 1..8 {
        let term = |k: i32| {
            let ways: f64 = (0..k).map(|i| f64::from(m - i) / f64::from(i + 1)).product();
            let share = f64::from(k) / f64::from(m);
            ways * share.powi(k) * (1.0 - share).powi(m - k)
        };
        assert!((0..=m).map(term).sum::<f64>() <= 2.0 * f64::from(m).sqrt(), "{m}");
    }
}
