//! The kind of CPU, as far as it can change the last bits of a result.

/// The architecture and the SIMD level that the kernels will pick.
pub(crate) fn kind() -> String {
    #[cfg(target_arch = "x86_64")]
    let level = if is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vl") {
        "-v4"
    } else if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        "-v3"
    } else {
        ""
    };
    #[cfg(not(target_arch = "x86_64"))]
    let level = "";
    format!("{}{level}", std::env::consts::ARCH)
}
