//! `[[claim]]`, on one hypothesis that loses a fair coin's toss: Ψ = ½ − K/m with K ~ Bin(m, ½).

use super::with_claims;
use crate::support::{Row, Sandbox};

const COIN: &str = r#"
m = 4
measure = []
data = { kind = "random-labels", size = 2, dimension = 1 }
family = { kind = "fixed", class = "constant" }
"#;

fn judged(top: &str, claims: &[(&str, &str)]) -> Vec<Row> {
    let ids: Vec<String> = (0..claims.len()).map(|index| format!("claim-{index}")).collect();
    let named = ids.iter().zip(claims).map(|(id, &(kind, text))| (id.as_str(), kind, text));
    let sandbox = Sandbox::new();
    sandbox.run("coin", &with_claims(&format!("{top}{COIN}"), &named.collect::<Vec<_>>()));
    sandbox.csv("coin/claims.csv").all(&[("form", "user")])
}

#[test]
fn exact_verdicts_follow_the_binomial_law() {
    let cases = [
        // P[Ψ > ¼] = 1/16 and P[Ψ > 0] = 5/16, against δ = 0.1.
        ("tail", "gap_sup <= 1/m", "holds"),
        ("tail", "gap_sup <= 0.24", "refuted"),
        ("tail", "1/m >= gap_sup", "holds"),
        // Both tails count: P[|Ψ| > ¼] = 1/8.
        ("tail", "abs(gap_sup) <= 1/m", "refuted"),
        ("tail", "gap_sup^2 <= 1/m", "holds"),
        ("tail", "gap_sup <= sqrt(ln(1/delta)/mu)", "vacuous"),
        // The risk is ½.
        ("mean", "risk_erm*(1 - risk_erm) <= 1/m", "tight"),
        ("mean", "risk_erm <= -m^2 + 2^m + value/2", "tight"),
        ("mean", "risk_erm <= max(0.1, min(0.4, exp(-beta)))", "refuted"),
        ("mean", "risk_erm <= sqrt(beta - 1)", "not-applicable"),
    ];
    let rows =
        judged("mode = 'exhaustive'\ndelta = 0.1", &cases.map(|(kind, text, _)| (kind, text)));
    let verdicts: Vec<&str> = rows.iter().map(|row| row.text("verdict")).collect();
    assert_eq!(verdicts, cases.map(|(.., verdict)| verdict));
}

#[test]
fn a_bound_covers_the_extremes_inside_its_input_s_interval() {
    // The interval of the sample risk holds its true value ½, where these have their extremes.
    let claims = [
        ("mean", "beta + 0.9 <= exp(-1e6*(risk_train - 0.5)^2)"),
        ("mean", "1e3*abs(risk_train - 0.5) <= 0.1"),
        ("mean", "beta + 0.01 <= 100*(risk_train - 0.5)^2"),
        ("mean", "beta + 1e4 <= 1/abs(risk_train - 0.5)"),
    ];
    let rows = judged("trials = 500", &claims);
    assert!(rows.iter().all(|row| row.text("verdict") == "inconclusive"), "{rows:?}");
    assert_eq!(rows[0].number("bound_high"), 1.0);
    assert_eq!(rows[2].number("bound_low"), 0.0);
}

#[test]
fn the_least_constant_is_the_quantile_that_theory_gives() {
    let claims = [
        ("tail", "gap_sup <= C/sqrt(m)"),
        ("mean", "risk_train <= C^2/m"),
        ("mean", "risk_train <= 1 + C"),
        ("mean", "risk_train <= 1/C"),
        ("mean", "risk_train <= (C - 2)^2"),
    ];
    // The 0.8 quantile of Ψ is ¼, and the mean sample risk is ½.
    let truths = [0.5, 2f64.sqrt(), 0.0];
    for (mode, widest) in [("mode = 'exhaustive'", 1e-6), ("trials = 4000", 0.1)] {
        let rows = judged(&format!("{mode}\ndelta = 0.2"), &claims);
        for (row, truth) in rows.iter().zip(truths) {
            let [low, least, high] =
                ["least_c_low", "least_c", "least_c_high"].map(|c| row.number(c));
            assert!(low - 1e-7 <= truth && truth <= high + 1e-7 && high - low < widest, "{row:?}");
            assert!(low - 1e-7 <= least && least <= high + 1e-7, "{row:?}");
        }
        // ½ ≤ 1/C is the stronger the larger C is, and the last claim gets harder and then easier.
        let [low, high] = ["greatest_c_low", "greatest_c_high"].map(|c| rows[3].number(c));
        assert!(low - 1e-7 <= 2.0 && 2.0 <= high + 1e-7 && high - low < 2.0 * widest, "{rows:?}");
        assert_eq!([rows[3].text("least_c"), rows[4].text("verdict")], ["", "not-applicable"]);
    }
}
