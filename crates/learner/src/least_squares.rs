//! The formulas that ridge and kernel ridge share. With a kernel, x is its feature vector.

/// W, a bound on the norm of the minimiser for any sample with ‖x‖ ≤ r.
pub(crate) fn weight_bound(lambda: f64, r: f64) -> f64 {
    if lambda <= r * r { 0.5 / lambda.sqrt() } else { r / (r * r + lambda) }
}

/// 2r²(1 + rW)/(λn), and at most 2.
pub(crate) fn sensitivity(lambda: f64, n: usize, r: f64) -> f64 {
    (2.0 * r * r * (1.0 + r * weight_bound(lambda, r)) / (lambda * n as f64)).min(2.0)
}

/// A swap of the point `old` for `new`, seen from the fit w before it. A is Σ x xᵀ + nλI.
pub(crate) struct Exchange {
    /// y − w·x at the old point.
    pub old_residual: f64,
    /// y − w·x at the new point.
    pub new_residual: f64,
    /// 1 − oldᵀA⁻¹old.
    pub old_slack: f64,
    /// newᵀA⁻¹new.
    pub new_leverage: f64,
    /// newᵀA⁻¹old.
    pub overlap: f64,
}

impl Exchange {
    /// The (a, b) for which the fit after the swap is w + a·A⁻¹old + b·A⁻¹new, by Woodbury's
    /// identity.
    pub fn steps(&self) -> (f64, f64) {
        let Self { old_residual, new_residual, old_slack, new_leverage, overlap } = *self;
        let determinant = (1.0 + new_leverage) * old_slack + overlap * overlap;
        (
            (overlap * new_residual - (1.0 + new_leverage) * old_residual) / determinant,
            (old_slack * new_residual + overlap * old_residual) / determinant,
        )
    }
}
