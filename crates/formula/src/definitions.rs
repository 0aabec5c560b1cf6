//! Named formulas, put in place of their names.

use crate::formula::Node;
use crate::{Comparison, Formula, Moment};

/// This bounds the work and the depth of evaluating.
const MOST_NODES: usize = 1000;

/// Formulas by name. They may name each other, in any order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Definitions(pub Vec<(String, Formula)>);

/// Why names cannot be replaced.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum DefinitionError {
    #[error("`{0}` is defined by way of itself")]
    Circle(String),
    #[error("written out, a formula passes the limit of {MOST_NODES} parts")]
    TooLarge,
}

type Expanded<T> = Result<T, DefinitionError>;

impl Definitions {
    /// The formula with each defined name replaced. It still prints as it was written, and a name
    /// for a single moment stays that moment's name.
    pub fn expand(&self, formula: &Formula) -> Expanded<Formula> {
        Expansion { definitions: self, open: Vec::new(), nodes: 0 }.formula(formula)
    }

    /// The same for both sides.
    pub fn expand_sides(&self, comparison: &Comparison) -> Expanded<Comparison> {
        let left = self.expand(&comparison.left)?;
        let right = self.expand(&comparison.right)?;
        Ok(Comparison { left, right, ..*comparison })
    }
}

struct Expansion<'a> {
    definitions: &'a Definitions,
    /// The names that are being replaced.
    open: Vec<&'a str>,
    nodes: usize,
}

impl<'a> Expansion<'a> {
    fn formula(&mut self, of: &'a Formula) -> Expanded<Formula> {
        let mut out = Formula { text: of.text.clone(), ..Formula::sum([]) };
        out.root = self.node(&of.root, of, &mut out)?;
        Ok(out)
    }

    fn node(&mut self, node: &'a Node, of: &'a Formula, out: &mut Formula) -> Expanded<Node> {
        self.nodes += 1;
        if self.nodes > MOST_NODES {
            return Err(DefinitionError::TooLarge);
        }
        let mut inner = |node| self.node(node, of, out).map(Box::new);
        Ok(match node {
            Node::Number(number) => Node::Number(*number),
            Node::Unary(function, x) => Node::Unary(*function, inner(x)?),
            Node::Binary(operator, a, b) => Node::Binary(*operator, inner(a)?, inner(b)?),
            Node::Name(index) => self.name(&of.names[*index], of, out)?,
        })
    }

    fn name(&mut self, name: &'a str, of: &'a Formula, out: &mut Formula) -> Expanded<Node> {
        if let Some(moment) = of.moment(name) {
            return Ok(out.add_moment(name, self.moment(moment)?));
        }

        let Some((_, defined)) = self.definitions.0.iter().find(|(known, _)| known == name) else {
            return Ok(Node::named(name, &mut out.names));
        };
        if self.open.contains(&name) {
            return Err(DefinitionError::Circle(name.to_owned()));
        }

        self.open.push(name);
        let node = match (&defined.root, &defined.moments[..]) {
            (Node::Name(_), [(_, moment)]) => out.add_moment(name, self.moment(moment)?),
            (root, _) => self.node(root, defined, out)?,
        };
        self.open.pop();
        Ok(node)
    }

    fn moment(&mut self, moment: &'a Moment) -> Expanded<Moment> {
        Ok(match moment {
            Moment::Mean(of) => Moment::Mean(self.formula(of)?),
            Moment::Variance(of) => Moment::Variance(self.formula(of)?),
            Moment::Probability(event) => {
                let left = self.formula(&event.left)?;
                let right = self.formula(&event.right)?;
                Moment::Probability(Comparison { left, right, ..*event })
            }
        })
    }
}
