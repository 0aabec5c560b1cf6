//! The learners that a study can name.

use std::sync::Arc;

use stabilab_learner::{Kernel, KernelRidge, Knn, Learner, Logistic, Mean, Ridge, Sgd, Tree};

use super::document::Read;
use super::family::Site;
use super::reader::{NOT_NEGATIVE, POSITIVE, Reader};

/// Kernel ridge holds a square matrix of this side at most.
const MOST_KERNEL_POINTS: usize = 20_000;

type Build = fn(&Reader<'_>) -> Read<Arc<dyn Learner>>;

/// Each kind with its keys.
const LEARNERS: &[(&str, &[&str], Build)] = &[
    ("ridge", &["lambda"], |table| Ok(Arc::new(Ridge { lambda: lambda(table)? }))),
    ("mean", &[], |_| Ok(Arc::new(Mean))),
    ("kernel-ridge", &["lambda", "kernel", "bandwidth", "degree", "offset"], kernel_ridge),
    ("logistic", &["lambda"], |table| Ok(Arc::new(Logistic { lambda: lambda(table)? }))),
    ("sgd", &["step", "epochs", "radius"], sgd),
    ("knn", &["k"], |table| Ok(Arc::new(Knn { k: table.count("k", "5", 1, super::MOST_M)? }))),
    ("tree", &["max_depth"], |table| {
        Ok(Arc::new(Tree { max_depth: table.count("max_depth", "4", 1, 1000)? }))
    }),
];

/// Reads a learner that will be fitted on `points` points at most.
pub(super) fn read(table: &Reader<'_>, site: &Site<'_>, points: usize) -> Read<Arc<dyn Learner>> {
    let custom = &site.extensions.learners;
    let kinds: Vec<&str> =
        LEARNERS.iter().map(|entry| entry.0).chain(custom.keys().map(String::as_str)).collect();
    let kind = table.choice("kind", None, &kinds)?;
    let Some((_, keys, build)) =
        LEARNERS.iter().find(|entry| entry.0 == kind && !custom.contains_key(kind))
    else {
        table.allow(&["kind"])?;
        table.record("identity", &custom[kind].identity);
        return Ok((custom[kind].build)(site.m, site.seed));
    };
    table.allow(&[&["kind"], *keys].concat())?;
    if kind == "kernel-ridge" && site.will_run && points.min(site.rows) > MOST_KERNEL_POINTS {
        let cause = format!(
            "kernel ridge would be fitted on {points} points, and the limit is {MOST_KERNEL_POINTS}"
        );
        return Err(table.fault("kind", cause, "use a smaller m"));
    }
    build(table)
}

fn lambda(table: &Reader<'_>) -> Read<f64> {
    table.real("lambda", "0.01", POSITIVE)
}

fn kernel_ridge(table: &Reader<'_>) -> Read<Arc<dyn Learner>> {
    let name = table.choice("kernel", Some("rbf"), &["rbf", "laplace", "polynomial"])?;
    let kernel = if name == "polynomial" {
        table.allow(&["kind", "lambda", "kernel", "degree", "offset"])?;
        Kernel::Polynomial {
            degree: table.count("degree", "2", 1, 20)? as u32,
            offset: table.real("offset", "1", NOT_NEGATIVE)?,
        }
    } else {
        table.allow(&["kind", "lambda", "kernel", "bandwidth"])?;
        let bandwidth = table.real("bandwidth", "1", POSITIVE)?;
        if name == "rbf" { Kernel::Rbf { bandwidth } } else { Kernel::Laplace { bandwidth } }
    };
    Ok(Arc::new(KernelRidge { lambda: lambda(table)?, kernel }))
}

fn sgd(table: &Reader<'_>) -> Read<Arc<dyn Learner>> {
    Ok(Arc::new(Sgd {
        step: table.real("step", "0.1", POSITIVE)?,
        epochs: table.count("epochs", "1", 1, 100_000)?,
        radius: table.real("radius", "10", POSITIVE)?,
    }))
}
