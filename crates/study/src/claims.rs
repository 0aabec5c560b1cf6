//! `[[claim]]`: a user's own conjectures.

use stabilab_bounds::{
    Claim, Comparison, Definitions, FREE_CONSTANT, Form, Formula, Relation, Statement, ledger,
};
use stabilab_settings::{Content, Entry, Fault, Node, Read, Section, Span};

pub(crate) fn read_user_claims(top: &Section<'_>) -> Read<Vec<(Claim, Span)>> {
    let mut claims: Vec<(Claim, Span)> = Vec::new();
    for node in top.get("claim").map_or(&[][..], |list| list.items()) {
        let table = top.within("claim", node)?;
        table.allow(["id", "tail", "mean", "given", "let"])?;
        let id = table.require("id", "id = \"my-conjecture\"")?.text("id")?;
        let is_plain = |c: char| c.is_alphanumeric() || "-_. ".contains(c);
        if !(id.starts_with(char::is_alphanumeric) && id.chars().all(is_plain) && id.len() <= 80) {
            return Err(table.fault(
                "id",
                "this id cannot name a claim",
                "use up to 80 letters, digits and dashes, a letter first",
            ));
        }
        // A stored study may have a claim of its own under an id that the atlas has since taken.
        let reserved = ledger().iter().filter(|claim| claim.theory.is_none());
        if reserved.chain(claims.iter().map(|(claim, _)| claim)).any(|claim| claim.id == id) {
            return Err(table.fault(
                "id",
                format!("there is already a claim `{id}`"),
                "give this one another id",
            ));
        }
        claims.push(read_claim(&table, &id)?);
    }
    Ok(claims)
}

fn read_claim(table: &Section<'_>, id: &str) -> Read<(Claim, Span)> {
    let (key, node, statement) =
        match (table.get("tail"), table.get("mean"), Formula::parse("delta")) {
            (Some(node), None, Ok(level)) => ("tail", node, Statement::Tail(level)),
            (None, Some(node), _) => ("mean", node, Statement::Mean),
            _ => {
                let cause = "a claim needs one of `tail` and `mean`";
                return Err(table.fault("id", cause, "write, say, mean = \"gap_sup <= chi_bar\""));
            }
        };

    let sides = read_comparison(key, node, "gap_sup <= 2*rademacher + 1/sqrt(m)")?;
    match (sides.relation, key) {
        (Relation::Below, _) => {
            return Err(node.fault(
                "measurement cannot tell a strict inequality from a tie",
                "write `<=` or `>=`",
            ));
        }
        (Relation::Equal, "tail") => {
            let fix = "put an equality under `mean`; for one that each sample meets, write P[a == b] == 1";
            return Err(node.fault("a `tail` claim is an inequality", fix));
        }
        _ => {}
    }

    let mut claim = Claim::new(id, Form::User, sides, statement);
    for given in table.get("given").map_or(&[][..], Node::items) {
        claim.assumptions.push(read_comparison("given", given, "m >= 10")?);
    }

    let claim = (claim.defining(read_definitions(table)?))
        .map_err(|error| table.fault("let", error.to_string(), "simplify the definitions"))?;
    let is_free = |side: &Formula| side.plain_names().contains(&FREE_CONSTANT);
    let is_equality = claim.statement == Statement::Equality;

    if claim.assumptions.iter().any(|given| is_free(&given.left) || is_free(&given.right))
        || (is_equality && claim.has_free_constant())
    {
        let cause = format!(
            "the free constant {FREE_CONSTANT} cannot be fitted in an equality or a condition"
        );
        return Err(node.fault(cause, "put a number in its place"));
    }
    Ok((claim, node.span.clone()))
}

fn read_comparison(key: &str, node: &Node, example: &str) -> Read<Comparison> {
    Comparison::parse(&node.text(key)?).map_err(|error| {
        node.fault(
            format!("cannot read this inequality: {error}"),
            format!("write it like {example:?}"),
        )
    })
}

fn read_definitions(table: &Section<'_>) -> Read<Definitions> {
    const EXAMPLE: &str = "write it like let = { t = \"sqrt(ln(1/delta)/m)\" }";
    let Some(node) = table.get("let") else { return Ok(Definitions::default()) };
    if !matches!(node.content, Content::Table(_)) {
        return Err(node.fault("`let` must be a table of formulas", EXAMPLE));
    }

    let define = |Entry { key, key_span, node }: &Entry| {
        if !Formula::parse(key).is_ok_and(|name| name.plain_names() == [key]) {
            let fix =
                "use letters, digits and `_`, a letter first, and neither `e` nor `pi`".into();
            return Err(Fault {
                span: key_span.clone(),
                cause: format!("`{key}` cannot name a formula"),
                fix,
            });
        }
        let formula = Formula::parse(&node.text(key)?)
            .map_err(|error| node.fault(format!("cannot read this formula: {error}"), EXAMPLE))?;
        Ok((key.clone(), formula))
    };

    node.entries().iter().map(define).collect::<Read<_>>().map(Definitions)
}
