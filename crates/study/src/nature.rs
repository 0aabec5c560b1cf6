//! What a cell is like, as far as that decides what it can measure and how it is spoken of.

use serde::{Deserialize, Serialize};
use stabilab_estimator::designs::INDEPENDENT;
use stabilab_estimator::{Design, Needs, Quantity, RiskOn};
use stabilab_settings::Read;

use crate::places::Places;

/// The facts about a cell that are no numbers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Nature {
    /// How its samples are drawn.
    #[serde(with = "by_name")]
    pub design: &'static Design,
    /// What lies outside its sample.
    pub offers: Needs,
    /// Whether its labels are ±1.
    pub has_two_classes: bool,
    /// Whether its learner or family is the user's, whose bounds are stated and not proved.
    pub is_custom: bool,
    /// Whether its risk is on rows left out that have still shaped the features of each fit.
    pub is_scaled_by_table: bool,
}

impl Default for Nature {
    fn default() -> Self {
        Self {
            design: &INDEPENDENT,
            offers: Needs::Population,
            has_two_classes: false,
            is_custom: false,
            is_scaled_by_table: false,
        }
    }
}

impl Nature {
    /// Whether its risks are on the rows that a sample leaves out.
    pub fn scores_rows_left_out(self) -> bool {
        self.design.risk_on == RiskOn::RowsLeftOut
    }

    /// Whether the quantity can be measured in it.
    pub(crate) fn suits(self, quantity: &Quantity) -> bool {
        self.hindrance(quantity).is_none()
    }

    /// Refuses a quantity that the study names, and that cannot be measured in it.
    pub(crate) fn check(self, places: &Places, quantity: &Quantity) -> Read<()> {
        match self.hindrance(quantity) {
            None => Ok(()),
            Some((need, fix)) => Err(places.fault(
                "measure",
                format!("`{}` needs {need}", quantity.name),
                format!("remove it, or {fix}"),
            )),
        }
    }

    /// What the quantity needs and this cell lacks, and how to provide it.
    fn hindrance(self, quantity: &Quantity) -> Option<(String, &'static str)> {
        if quantity.needs > self.offers {
            return Some(match quantity.needs {
                Needs::Population => (
                    format!(
                        "independent draws from a known population, which {} does not make",
                        self.design.noun
                    ),
                    "use sampling = \"iid\"",
                ),
                _ => (
                    "a second sample of m rows among those left out".to_owned(),
                    "use m up to half of the rows",
                ),
            });
        }

        (quantity.needs_two_classes && !self.has_two_classes).then(|| {
            (
                "two classes, and these labels are amounts".to_owned(),
                "name a class with `positive` under [data]",
            )
        })
    }
}

/// A design is stored as its name.
mod by_name {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};
    use stabilab_estimator::{Design, designs};

    pub(super) fn serialize<S: Serializer>(design: &&Design, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(design.name)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<&'static Design, D::Error> {
        let name = String::deserialize(from)?;
        designs::named(&name)
            .ok_or_else(|| D::Error::custom(format!("there is no design `{name}`")))
    }
}
