//! The atlas's bounds for the Gibbs posterior. `docs/proofs/atlas.md` proves each.

use stabilab_estimator::measurements::oracle_prior;

use super::entry::{Part, gap_bound, mean, tail};
use crate::Claim;
use crate::Form::Derived;
use crate::Theory::{ConditionalInformation, Information, PacBayes, Privacy, Stability};

pub(super) const PART: Part = Part {
    claims,
    words: &[
        (
            "xu-raginsky",
            "Xu–Raginsky",
            "A learner that takes little information from its sample generalizes on average.",
        ),
        (
            "bu-zou-veeravalli",
            "Bu–Zou–Veeravalli",
            "It is enough that the learner takes little information from each single point.",
        ),
        (
            "steinke-zakynthinou",
            "Steinke–Zakynthinou",
            "A learner generalizes on average if it hardly tells which half of a supersample it saw.",
        ),
        (
            "individual-cmi",
            "Individual CMI",
            "It is enough that the learner hardly tells which point of one pair it saw.",
        ),
        (
            "wang-mao",
            "Wang–Mao",
            "It is enough that the learner's losses at one pair hardly tell which point it saw.",
        ),
        (
            "gibbs-stability",
            "Stability of the posterior",
            "The mean gap is at most the proved TV stability of the Gibbs posterior.",
        ),
        (
            "prior-tv",
            "Gap by the posterior's TV",
            "A distribution that is learned from the sample generalizes on average, if it is stable \
             in total variation.",
        ),
        ("privacy", "Differential privacy", "A private learner generalizes on average."),
        (
            "gibbs-identity",
            "Gap of the Gibbs posterior",
            "At a finite γ the mean gap is exactly the mutual and the lautum information, over γ.",
        ),
        (
            "pac-bayes-kl",
            "PAC-Bayes-kl",
            "A posterior's true risk is near its training risk, in the KL of two coins, if it is \
             near the prior.",
        ),
        ("mcallester", "McAllester", "The PAC-Bayes-kl bound, relaxed by Pinsker's inequality."),
        (
            "catoni",
            "Catoni, oracle prior",
            "A PAC-Bayes bound with the best prior that there is, the mean posterior; kl_oracle is \
             the KL to it. That prior and λ come from the population, so it is no certificate.",
        ),
        (
            "occam",
            "Occam's razor",
            "Hoeffding's inequality for every member of the class at once. It ignores the posterior.",
        ),
    ],
};

fn claims() -> Vec<Claim> {
    let all = mean_bounds().into_iter().chain(tail_bounds());
    all.map(|claim| claim.about(&["gibbs"]).by_default_for(&["gibbs"])).collect()
}

/// A bound on |E gap|.
pub(super) fn mean_gap(id: &str, source: &'static str, bound: &str) -> Claim {
    mean(id, source, &format!("abs(mean_gap_sup) <= {bound}"))
}

fn mean_bounds() -> Vec<Claim> {
    let information = |id, source, bound| mean_gap(id, source, bound).of_theory(Information);
    let conditional =
        |id, source, bound| mean_gap(id, source, bound).of_theory(ConditionalInformation);
    let by_swaps =
        |id, source, bound, theory| mean_gap(id, source, bound).in_form(Derived).of_theory(theory);

    vec![
        information("xu-raginsky", "Xu and Raginsky 2017", "sqrt(mi/(2*m))"),
        information("bu-zou-veeravalli", "Bu, Zou and Veeravalli 2020", "sqrt(mi_one/2)"),
        conditional("steinke-zakynthinou", "Steinke and Zakynthinou 2020", "sqrt(2*cmi/m)"),
        conditional("individual-cmi", "Rodríguez-Gálvez et al. 2020", "sqrt(2*cmi_one)"),
        conditional("wang-mao", "Wang and Mao 2023", "sqrt(2*cmi_loss)"),
        by_swaps("gibbs-stability", "lecture", "tanh(gamma/(2*m))", Stability),
        by_swaps("prior-tv", "Appendix J.3", "tv", Stability),
        by_swaps("privacy", "lecture", "tanh(privacy_epsilon/2)", Privacy),
        mean("gibbs-identity", "Aminian et al. 2021", "gamma*mean_gap_sup == mi + lautum")
            .assuming("gamma <= 1e30")
            .of_theory(Information),
    ]
}

fn tail_bounds() -> Vec<Claim> {
    const BUDGET: &str = "(kl_prior + ln(2*sqrt(m)/delta))";
    const CATONI: &str =
        "(1 - exp(-lambda*risk_train - (kl_oracle + ln(1/delta))/m))/(1 - exp(-lambda))";
    let of_the_sample =
        |id, source, bound: String| tail(id, source, &format!("gap_sup <= {bound}"));

    let claims = [
        of_the_sample(
            "pac-bayes-kl",
            "Seeger 2002, Maurer 2004",
            format!("kl_inverse(risk_train, {BUDGET}/m) - risk_train"),
        ),
        of_the_sample("mcallester", "McAllester 2003", format!("sqrt({BUDGET}/(2*m))")),
        of_the_sample("catoni", "Catoni 2007", format!("{CATONI} - risk_train"))
            .with("lambda", None)
            .simulating(oracle_prior),
        gap_bound("occam", "Hoeffding's inequality", "sqrt(ln(class_size/delta)/(2*m))")
            .in_form(Derived),
    ];
    claims.map(|claim| claim.of_theory(PacBayes)).into()
}
