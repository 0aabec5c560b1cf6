//! Each learner against values from scikit-learn 1.9.1, with n = 10 and λ = 0.05.

use stabilab_learner::*;

use crate::cases::{distance, rows, run_one, table};

const FEATURES: [[f64; 3]; 13] = [
    [0.12, -0.53, 0.31],
    [-0.74, 0.22, 0.05],
    [0.41, 0.67, -0.28],
    [0.93, -0.11, 0.17],
    [-0.35, -0.46, -0.62],
    [0.08, 0.39, 0.84],
    [-0.57, 0.71, -0.13],
    [0.66, -0.29, -0.45],
    [-0.21, 0.03, 0.58],
    [0.29, 0.14, -0.09],
    [-0.48, -0.37, 0.26],
    [0.55, 0.48, 0.36],
    [-0.02, -0.81, -0.33],
];
const LABELS: [f64; 13] = [0.8, -0.45, 0.3, 1.0, -0.9, 0.15, -0.6, 0.55, -0.2, 0.7, 0.0, 0.0, 0.0];
const CLASSES: [f64; 13] = [1.0, -1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 1.0, 1.0, -1.0, 1.0, 1.0, 1.0];
const SAMPLE: [usize; 10] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 2];
const LAMBDA: f64 = 0.05;

/// Compares the predictions at the last four rows, which no sample holds.
#[track_caller]
fn check(learner: &dyn Learner, labels: &[f64], sample: &[usize], expected: [f64; 4]) {
    let found = run_one(learner, &table(&FEATURES, labels), &rows(sample.iter().copied()));
    assert!(distance(&found[9..], &expected) < 1e-12, "{found:?}");
}

/// `Ridge(alpha=nλ, fit_intercept=False)`.
#[test]
fn ridge() {
    let expected = [0.2057742836132, -0.2947679434516, 0.5354565667004, -0.0501417212683];
    check(&Ridge { lambda: LAMBDA }, &LABELS, &SAMPLE, expected);
}

/// `KernelRidge(alpha=nλ)`, with the kernel that each comment gives.
#[test]
fn kernel_ridge() {
    let check = |kernel, expected| {
        check(&KernelRidge { lambda: LAMBDA, kernel }, &LABELS, &SAMPLE, expected)
    };
    // kernel="rbf", gamma=1/(2·0.7²)
    let expected = [0.3495015902233, -0.1190199969562, 0.4247080477376, -0.0560078650432];
    check(Kernel::Rbf { bandwidth: 0.7 }, expected);
    // kernel=Matern(0.7, nu=0.5), since "laplacian" takes the ℓ1 distance
    let expected = [0.2346867849508, -0.0535408951963, 0.2617604251680, -0.0137558086703];
    check(Kernel::Laplace { bandwidth: 0.7 }, expected);
    // kernel="poly", gamma=1, degree=3, coef0=0.5
    let expected = [0.1660145354256, -0.0408390163021, 0.3809721269577, -0.0639794495496];
    check(Kernel::Polynomial { degree: 3, offset: 0.5 }, expected);
}

/// 2·`predict_proba` − 1 of `LogisticRegression(C=1/(2nλ), fit_intercept=False,
/// solver="newton-cholesky", tol=1e-14)`.
#[test]
fn logistic() {
    let expected = [0.0109224864874, 0.0874462850694, 0.1903137047009, 0.1424729432384];
    check(&Logistic { lambda: LAMBDA }, &CLASSES, &SAMPLE, expected);
    // Fitted to (|y|·x, sign y), which has the same objective.
    let expected = [0.1257817695822, -0.1867317279755, 0.2796303332314, -0.0009822349633];
    check(&Logistic { lambda: LAMBDA }, &LABELS, &SAMPLE, expected);
}

/// 2·`predict_proba` − 1 of `SGDClassifier(loss="log_loss", penalty=None, fit_intercept=False,
/// learning_rate="constant", eta0=0.5)` after six steps on one row, so that order has no effect.
#[test]
fn sgd() {
    let expected = [0.1172303820720, -0.1774790373924, 0.1754187221870, 0.1120456744022];
    check(&Sgd::plain(0.5, 2, 10.0), &CLASSES, &[1; 3], expected);
}

/// `KNeighborsRegressor(3)`.
#[test]
fn knn() {
    let expected = [0.3833333333333, 0.0500000000000, 0.2500000000000, 0.1500000000000];
    check(&Knn { k: 3 }, &LABELS, &SAMPLE, expected);
}

/// `DecisionTreeRegressor(max_depth=2)` on the features in whole hundredths: the first of the four
/// rows lies on a threshold, and its 32-bit floats would round it across.
#[test]
fn tree() {
    let expected = [0.7833333333333, -0.3250000000000, 0.2500000000000, 0.7833333333333];
    check(&Tree { max_depth: 2 }, &LABELS, &SAMPLE, expected);
}
