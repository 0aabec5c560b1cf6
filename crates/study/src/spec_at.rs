//! A spec at one sample size, while its cell is built.

use stabilab_settings::{Amount, Fault, Key, Read, Reader, Scope, Setting, Value};

use crate::CellSpec;
use crate::keys::{DELTA, POSTERIORS, SEED, SIGMAS, SWAPS};

/// Evaluates a spec's numbers at one m. Each that is asked for is recorded in its scope.
pub(crate) struct SpecAt<'a> {
    pub(crate) spec: &'a CellSpec,
    pub(crate) m: usize,
    pub(crate) scope: Scope,
}

impl CellSpec {
    /// Its cell of this sample size, yet to be built.
    pub(crate) fn at(&self, m: usize) -> SpecAt<'_> {
        SpecAt { spec: self, m, scope: Scope::at(m, self.places.top_keys) }
    }
}

impl SpecAt<'_> {
    /// A reader for its subject, which a study would write like `example`.
    pub(crate) fn subject(&self, example: &str) -> Read<Reader<'_>> {
        let key = self.spec.subject_key;
        match &self.spec.subject {
            Some(part) => Ok(Reader::at(key, part, &self.scope)),
            None => Err(self.spec.places.missing(key, example)),
        }
    }

    /// The seed, which can be too large for a formula's arithmetic.
    pub(crate) fn seed(&self) -> Read<u64> {
        let given = &self.spec.seed;
        let exact = given.as_ref().and_then(Amount::whole).and_then(|seed| seed.try_into().ok());
        let seed = match exact {
            Some(seed) => seed,
            None => self.number(SEED, given)? as u64,
        };

        let setting = Setting { written: seed.to_string(), value: Value::Whole(seed) };
        self.scope.store(SEED.name.to_owned(), setting);
        Ok(seed)
    }

    pub(crate) fn delta(&self) -> Read<f64> {
        self.number(DELTA, &self.spec.delta)
    }

    pub(crate) fn swaps(&self) -> Read<usize> {
        self.number(SWAPS, &self.spec.swaps).map(|count| count as usize)
    }

    pub(crate) fn sigmas(&self) -> Read<usize> {
        self.number(SIGMAS, &self.spec.sigmas).map(|count| count as usize)
    }

    pub(crate) fn posteriors(&self) -> Read<usize> {
        self.number(POSTERIORS, &self.spec.posteriors).map(|count| count as usize)
    }

    /// A fault at a key at the top of the study.
    pub(crate) fn fault(
        &self,
        key: &str,
        cause: impl Into<String>,
        fix: impl Into<String>,
    ) -> Fault {
        self.spec.places.fault(key, cause, fix)
    }

    fn number(&self, key: Key<'_>, given: &Option<Amount>) -> Read<f64> {
        self.scope.number("", key, given.as_ref(), &(0..0))
    }
}
