//! Studies of the atlas that cannot be run are refused, with the cause and with nothing written.

use super::{THREE_ROWS, with_the_tables};

#[test]
fn each_is_refused_before_anything_is_written() {
    let gibbs = |keys: &str| format!("{THREE_ROWS}\nfamily = {{ kind = 'gibbs', {keys} }}");
    let one = |top: &str, learner: &str| {
        format!("{top}\n{THREE_ROWS}\nfamily = {{ kind = 'singleton', learner = {{ {learner} }} }}")
    };
    let listed = "mode = 'exhaustive'\nrandomness = 'fresh'";
    let huge = "m = 10\ndata = { kind = 'gaussian-classes', size = 100000, dimension = 40 }\n\
        family.kind = 'gibbs'";

    let cases = [
        (gibbs("gamma = -1"), "must be from 0"),
        (gibbs("gamma = '1 - m'"), "is -2 at m = 3"),
        (gibbs("gamma = nan"), "not finite"),
        (gibbs("path = 'short.csv'"), "2 rows"),
        (gibbs("path = 'atlas-signs.csv', class = 'stumps'"), "both give the class"),
        (format!("posteriors = 1\n{}", gibbs("gamma = 1")), "posteriors"),
        (format!("parameters.prior-tv.eta = 1\n{}", gibbs("gamma = 1")), "has `gamma`"),
        (huge.to_owned(), "memory"),
        (one("measure = ['mi']", "kind = 'ridge'"), "black-box-cmi"),
        (one("", "kind = 'sgd', steps = 4, epochs = 1"), "both give the length"),
        (one("", "kind = 'sgd', steps = 4, step = '2 - t'"), "t = 2"),
        (one("", "kind = 'sgd', step = 3, lambda = 1"), "above 1"),
        (one("", "kind = 'langevin', gamma = -1"), "`gamma` is -1"),
        (one(listed, "kind = 'langevin'"), "monte-carlo"),
        (one(listed, "kind = 'sgd', steps = 500, order = 'replace'"), "exhaustive"),
    ];

    let sandbox = with_the_tables();
    sandbox.write("short.csv", "a,b\n1,-1\n-1,1\n");
    for (study, cause) in cases {
        sandbox.write("study.toml", &study);
        let mut command = sandbox.command(&["run", "study.toml", "--out", "run"]);
        let output = command.env("STABILAB_MEMORY_GB", "2").output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && message.contains(cause), "{study}\n{message}");
        assert!(!sandbox.path("run").exists(), "{study}");
    }
}
