//! The populations of a study. Only those that are in use stay in memory.

use std::path::Path;
use std::sync::{Arc, Weak};

use itertools::Itertools;
use stabilab_sampler::Population;
use stabilab_settings::{Fault, Read};

use crate::data::Origin;
use crate::sampling::search_of;
use crate::spec_at::SpecAt;
use crate::{DataPlan, Error, Extensions};

#[derive(Default)]
pub(crate) struct Populations {
    /// Each with the text of its origin.
    known: Vec<(String, Weak<Population>)>,
    /// The next cell is likely to want it too.
    latest: Option<Arc<Population>>,
    pub(crate) plans: Vec<DataPlan>,
}

impl Populations {
    /// A cell's population and its index. Its content is recorded as a setting.
    pub(crate) fn of_cell(
        &mut self,
        cell: &SpecAt<'_>,
        folder: &Path,
        extensions: &Extensions,
    ) -> Read<(usize, Arc<Population>)> {
        let origin = match (&cell.spec.data, &extensions.data) {
            (None, Some(given)) => Err(given),
            (Some(_), Some(_)) => {
                let fix = "remove [data], or pass no data";
                return Err(cell.fault("data", "the data is given twice", fix));
            }
            _ => Ok(self.origin(cell, folder, extensions)?),
        };

        let key = format!("{:?}", origin.as_ref().ok());
        let index = self.known.iter().take_while(|(known, _)| *known != key).count();

        // The last one goes before the next is made.
        self.latest = self.known.get(index).and_then(|(_, held)| held.upgrade());
        let population = if let Some(held) = &self.latest {
            held.clone()
        } else {
            let (population, description, table) = match origin {
                Ok(origin) => origin.load().map_err(|error| refusal(cell, &error))?,
                Err((given, table)) => {
                    (given.clone(), "data from the calling program".into(), table.clone())
                }
            };
            let hash = population.content_hash();
            let binary = population.is_binary();
            let rows = population.size();
            let dimension = population.dimension();
            if index == self.known.len() {
                self.plans.push(DataPlan { description, hash, rows, dimension, binary, table });
                self.known.push((key, Weak::new()));
            } else if self.plans[index].hash != hash {
                let fix = "put back the file that it read; the same command then carries on";
                return Err(cell.fault("data", "the data has changed since the run began", fix));
            }
            self.known[index].1 = Arc::downgrade(&population);
            self.latest.insert(population).clone()
        };

        cell.scope.record("data.content", &self.plans[index].hash);
        Ok((index, population))
    }

    fn origin(&self, cell: &SpecAt<'_>, folder: &Path, extensions: &Extensions) -> Read<Origin> {
        let example =
            "[data] with path = \"table.csv\" and target = \"y\"; `stabilab init` writes one";
        let data = cell.spec.data.as_ref();
        let data = data.ok_or_else(|| cell.spec.places.missing("data", example))?;

        let mut origin = data.origin(&cell.scope, folder, cell.seed()?)?;
        match &mut origin {
            Origin::Generated(..) => {}
            Origin::File(_, options) | Origin::Penguins(options) => {
                options.handover.clone_from(&extensions.handover);
                options.search = search_of(cell.spec.design);
            }
        }
        Ok(origin)
    }

    /// What is known of one of these populations.
    pub(crate) fn plan_of(&self, population: &Arc<Population>) -> &DataPlan {
        let is_other = |(_, held): &&(String, Weak<_>)| held.as_ptr() != Arc::as_ptr(population);
        &self.plans[self.known.iter().take_while(is_other).count()]
    }
}

/// A remedy of several lines takes the place of the usual advice.
fn refusal(cell: &SpecAt<'_>, error: &Error) -> Fault {
    let message = error.to_string();
    let advice = "`stabilab data FILE --target COLUMN` shows how a table is read";
    let (cause, fix) = message.split_once('\n').unwrap_or((&message, advice));
    let fix = fix.lines().map(|line| line.strip_prefix("  ").unwrap_or(line)).join("\n");
    cell.fault("data", cause, fix)
}
