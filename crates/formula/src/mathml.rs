//! A formula as mathematics, in MathML.

use std::f64::consts::{E, PI};

use crate::formula::{Function, Node, Operator};
use crate::{Comparison, Formula, Moment};

/// How tightly something binds. What binds less than its place asks for gets brackets.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Negation,
    Product,
    Call,
    Atom,
}

type Symbol = fn(&str) -> String;

impl Formula {
    /// One MathML element, with each name as the element that `outer` gives for it, or within a
    /// moment `inner`.
    pub fn mathml(&self, outer: Symbol, inner: Symbol) -> String {
        let symbol = |name: &String| {
            let (sign, of) = match self.moment(name) {
                None => return outer(name),
                Some(Moment::Mean(of)) => ("E", of.mathml(inner, inner)),
                Some(Moment::Variance(of)) => ("Var", of.mathml(inner, inner)),
                Some(Moment::Probability(event)) => ("P", event.mathml(inner, inner)),
            };
            format!("<mrow><mi mathvariant=\"normal\">{sign}</mi>{}</mrow>", fenced('[', &of, ']'))
        };
        Setter { symbols: self.names.iter().map(symbol).collect() }
            .at_least(&self.root, Binding::Sum)
    }
}

impl Comparison {
    /// As [`Formula::mathml`], but a row of elements.
    pub fn mathml(&self, outer: Symbol, inner: Symbol) -> String {
        let (first, [_, sign], second) = self.as_written();
        format!("{}<mo>{sign}</mo>{}", first.mathml(outer, inner), second.mathml(outer, inner))
    }
}

fn fenced(open: char, inner: &str, close: char) -> String {
    format!("<mrow><mo>{open}</mo>{inner}<mo>{close}</mo></mrow>")
}

fn call(name: &str, arguments: &str) -> (String, Binding) {
    (format!("{name}{}", fenced('(', arguments, ')')), Binding::Call)
}

fn starts_with_a_number(node: &Node) -> bool {
    match node {
        Node::Number(number) => ![E, PI].contains(number),
        // A number before a fraction would read as a mixed number.
        Node::Binary(Operator::Divide, ..) => true,
        Node::Binary(Operator::Multiply | Operator::Power, first, _) => starts_with_a_number(first),
        _ => false,
    }
}

struct Setter {
    symbols: Vec<String>,
}

impl Setter {
    fn at_least(&self, node: &Node, needed: Binding) -> String {
        match self.set(node) {
            (text, binding) if binding < needed => fenced('(', &text, ')'),
            (text, _) => format!("<mrow>{text}</mrow>"),
        }
    }

    fn set(&self, node: &Node) -> (String, Binding) {
        match node {
            Node::Number(E) => ("<mi>e</mi>".to_owned(), Binding::Atom),
            Node::Number(PI) => ("<mi>π</mi>".to_owned(), Binding::Atom),
            Node::Number(number) => match format!("{number:?}").split_once('e') {
                Some((digits, power)) => {
                    let power = power.replace('-', "−");
                    let ten = format!("<msup><mn>10</mn><mn>{power}</mn></msup>");
                    (format!("<mn>{digits}</mn><mo>×</mo>{ten}"), Binding::Product)
                }
                None => (format!("<mn>{number}</mn>"), Binding::Atom),
            },
            Node::Name(index) => (self.symbols[*index].clone(), Binding::Atom),
            Node::Unary(function, x) => self.unary(*function, x),
            Node::Binary(operator, a, b) => self.binary(*operator, a, b),
        }
    }

    fn unary(&self, function: Function, x: &Node) -> (String, Binding) {
        if function == Function::Negate {
            return (
                format!("<mo>−</mo>{}", self.at_least(x, Binding::Product)),
                Binding::Negation,
            );
        }

        let x = self.at_least(x, Binding::Sum);
        let logarithm = |base: u8| format!("<msub><mi>log</mi><mn>{base}</mn></msub>");
        match function {
            Function::Sqrt => (format!("<msqrt>{x}</msqrt>"), Binding::Call),
            Function::Abs => (fenced('|', &x, '|'), Binding::Atom),
            Function::Ceil => (fenced('⌈', &x, '⌉'), Binding::Atom),
            Function::Floor => (fenced('⌊', &x, '⌋'), Binding::Atom),
            Function::Ln => call("<mi>ln</mi>", &x),
            Function::Log2 => call(&logarithm(2), &x),
            Function::Log10 => call(&logarithm(10), &x),
            Function::Exp => call("<mi>exp</mi>", &x),
            Function::Tanh => call("<mi>tanh</mi>", &x),
            Function::Round | Function::Negate => call("<mi>round</mi>", &x),
        }
    }

    fn binary(&self, operator: Operator, a: &Node, b: &Node) -> (String, Binding) {
        use Binding::{Atom, Call, Product, Sum};
        let joined = |first: Binding, between: &str, second: Binding| {
            format!("{}{between}{}", self.at_least(a, first), self.at_least(b, second))
        };

        match operator {
            Operator::Add => (joined(Sum, "<mo>+</mo>", Product), Sum),
            Operator::Subtract => (joined(Sum, "<mo>−</mo>", Product), Sum),
            Operator::Multiply if starts_with_a_number(b) => {
                (joined(Product, "<mo>⋅</mo>", Product), Product)
            }
            Operator::Multiply => {
                (joined(Product, "<mspace width=\"0.17em\"></mspace>", Product), Product)
            }
            Operator::Divide => (format!("<mfrac>{}</mfrac>", joined(Sum, "", Sum)), Call),
            Operator::Power => (format!("<msup>{}</msup>", joined(Atom, "", Sum)), Call),
            Operator::Min => call("<mi>min</mi>", &joined(Sum, "<mo>,</mo>", Sum)),
            Operator::Max => call("<mi>max</mi>", &joined(Sum, "<mo>,</mo>", Sum)),
            Operator::Kl => call("<mi>kl</mi>", &joined(Sum, "<mo>,</mo>", Sum)),
            Operator::LnChoose => {
                let stacked =
                    format!("<mfrac linethickness=\"0\">{}</mfrac>", joined(Sum, "", Sum));
                call("<mi>ln</mi>", &stacked)
            }
            Operator::KlInverse => {
                call("<msup><mi>kl</mi><mn>−1</mn></msup>", &joined(Sum, "<mo>,</mo>", Sum))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::Formula;

    /// What a reader sees, with braces about a fraction, a power or a root.
    fn seen(text: &str) -> String {
        let symbol = |name: &str| format!("<mi>{name}</mi>");
        let mathml = Formula::parse(text).unwrap().mathml(symbol, symbol);
        let mark = |part: &str| {
            let (tag, text) = part.split_once('>').unwrap_or_default();
            match tag {
                "mfrac" | "msup" | "msqrt" => format!("{}{{{text}", &tag[1..]),
                "/mfrac" | "/msup" | "/msqrt" => format!("}}{text}"),
                _ => text.to_owned(),
            }
        };
        mathml.split('<').map(mark).collect()
    }

    #[test]
    fn brackets_stand_just_where_the_meaning_needs_them() {
        for (text, expected) in [
            ("a - (b - c)", "a−(b−c)"),
            ("(a - b) - c", "a−b−c"),
            ("(1 + 2*b)*sqrt(x)", "(1+2b)sqrt{x}"),
            ("(a + b)/(2*m)", "frac{a+b2m}"),
            ("2*3*(1/2)", "2⋅3⋅frac{12}"),
            ("-m^2", "−sup{m2}"),
            ("(-m)^2", "sup{(−m)2}"),
            ("(a^b)^c", "sup{(sup{ab})c}"),
            ("(a/b)^2", "sup{(frac{ab})2}"),
            ("a*-b + -c", "a(−b)+(−c)"),
            ("2*E[a - b]^2 + P[a >= kl(b, c)]", "2sup{E[a−b]2}+P[a≥kl(b,c)]"),
            ("1e-30*e", "1×sup{10−30}e"),
        ] {
            assert_eq!(seen(text), expected, "{text}");
        }
    }
}
