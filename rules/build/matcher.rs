//! Writes one target's TableGen records as a `RuleSet` expression.

use serde_json::Value;

/// `records` is the output of `llvm-tblgen --dump-json`.
pub fn generate(records: &Value) -> String {
    let mut writer = Writer { records, feature_tests: Vec::new() };
    let rules: String = writer.instances("Rule").map(|rule| writer.rule(rule)).collect();
    let faults: String = writer.instances("Fault").map(|fault| writer.fault(fault)).collect();
    let accesses: String = writer.instances("Access").map(|rule| writer.access(rule)).collect();
    let fences: String = writer.instances("Fencing").map(|fence| writer.fence(fence)).collect();
    let hints: String = writer.instances("Hint").map(|hint| writer.hint(hint)).collect();
    assert!(writer.feature_tests.len() <= 64, "a processor's answers must fit a u64");
    let tests = writer.feature_tests.join(", ");
    format!(
        "RuleSet {{\nrules: &[\n{rules}],\nfaults: &[\n{faults}],\naccesses: &[\n{accesses}],\n\
         fences: &[\n{fences}],\nhints: &[\n{hints}],\nfeature_tests: &[{tests}],\n}}"
    )
}

struct Writer<'a> {
    records: &'a Value,
    /// Each question that a predicate asks of the processor. Its index is its bit in `answers`.
    feature_tests: Vec<String>,
}

impl<'a> Writer<'a> {
    fn rule(&mut self, rule: &Value) -> String {
        format!(
            "Rule {{ name: {:?}, kind: RuleKind::{}, strategy: Strategy::{}, complexity: {}, \
             defer: {}, reason: {:?}, cost: {}, pattern: {} }},\n",
            text(&rule["!name"]),
            text(&rule["Role"]),
            text(&rule["How"]["def"]),
            rule["AddedComplexity"],
            rule["Defer"] == 1,
            text(&rule["Reason"]),
            self.cost(rule),
            self.pattern(rule),
        )
    }

    fn fault(&mut self, fault: &Value) -> String {
        format!(
            "Fault {{ name: {:?}, strategies: &[{}], text: {:?}, pattern: {} }},\n",
            text(&fault["!name"]),
            variants("Strategy", &fault["Strategies"]).collect::<Vec<_>>().join(", "),
            text(&fault["Text"]),
            self.pattern(fault),
        )
    }

    fn access(&mut self, rule: &Value) -> String {
        let kind = match text(&rule["Becomes"]["def"]) {
            "Refused" => "None".into(),
            kind => format!("Some(Kind::{kind})"),
        };
        format!(
            "AccessRule {{ name: {:?}, kind: {kind}, complexity: {}, reason: {:?}, cost: {}, \
             matches: {} }},\n",
            text(&rule["!name"]),
            rule["AddedComplexity"],
            text(&rule["Reason"]),
            self.cost(rule),
            self.access_pattern(rule),
        )
    }

    fn fence(&mut self, fence: &Value) -> String {
        format!(
            "FenceRule {{ name: {:?}, effect: {:?}, instruction: {:?}, cost: {}, matches: {} }},\n",
            text(&fence["!name"]),
            text(&fence["Effect"]),
            text(&fence["Mnemonic"]),
            self.cost(fence),
            self.access_pattern(fence),
        )
    }

    fn cost(&self, rule: &Value) -> String {
        let cost = self.record(&rule["Price"]);
        let (throughput, latency, size) = (&cost["Throughput"], &cost["Latency"], &cost["Size"]);
        format!("Cost {{ throughput: {throughput}, latency: {latency}, size: {size} }}")
    }

    fn access_pattern(&mut self, pattern: &Value) -> String {
        let is_among = |field, class, list: &str| {
            let members: Vec<_> = variants(class, &pattern[list]).collect();
            format!("matches!(site.{field}, {})", members.join(" | "))
        };
        let mut tests = vec![is_among("op", "AccessOp", "Ops"), is_among("ty", "Ty", "Types")];
        tests.extend(self.predicates(&pattern["Predicates"]));
        format!("|site, answers| {}", tests.join(" && "))
    }

    fn hint(&mut self, hint: &Value) -> String {
        let needs = items(&hint["Needs"]).iter().map(|reference| {
            let need = self.record(reference);
            let holds = self.predicate(self.record(&need["Holds"]));
            format!(
                "Need {{ holds: |site, answers| {holds}, otherwise: {:?} }},",
                text(&need["Otherwise"])
            )
        });
        format!(
            "HintRule {{ key: {:?}, value: {:?}, action: HintAction::{}, spelling: {:?}, effect: {:?}, \
             complexity: {}, needs: &[{}] }},\n",
            text(&hint["Key"]),
            text(&hint["Value"]),
            text(&hint["Does"]["def"]),
            text(&hint["Spelling"]),
            text(&hint["Effect"]),
            hint["AddedComplexity"],
            needs.collect::<String>(),
        )
    }

    fn pattern(&mut self, pattern: &Value) -> String {
        let set = |class, list: &str| {
            let members = variants(class, &pattern[list]).map(|name| format!("1 << {name} as u32"));
            members.collect::<Vec<_>>().join(" | ")
        };
        let tests = self.predicates(&pattern["Predicates"]);
        let test = if tests.is_empty() { "true".into() } else { tests.join(" && ") };
        format!(
            "Pattern {{ ops: {}, types: {}, spaces: {}, reads_site: {}, \
             predicates: |site, answers| {test} }}",
            set("Op", "Ops"),
            set("Ty", "Types"),
            set("Space", "Spaces"),
            test.contains("site."),
        )
    }

    fn predicates(&mut self, references: &Value) -> Vec<String> {
        items(references).iter().map(|name| self.predicate(self.record(name))).collect()
    }

    fn predicate(&mut self, predicate: &Value) -> String {
        let is = |class: &str| items(&predicate["!superclasses"]).iter().any(|base| base == class);
        if is("Feature") {
            self.ask(format!("FeatureTest::Has({:?})", text(&predicate["Name"])))
        } else if is("Level") {
            let (prefix, least) = (text(&predicate["Prefix"]), &predicate["Least"]);
            self.ask(format!("FeatureTest::AtLeast({prefix:?}, {least})"))
        } else if is("Fact") {
            format!("({})", text(&predicate["Test"]))
        } else if is("Not") {
            format!("!{}", self.predicate(self.record(&predicate["Operand"])))
        } else {
            let operator = if is("AnyOf") { " || " } else { " && " };
            format!("({})", self.predicates(&predicate["Operands"]).join(operator))
        }
    }

    fn ask(&mut self, test: String) -> String {
        let bit = self.feature_tests.iter().position(|known| *known == test).unwrap_or_else(|| {
            self.feature_tests.push(test);
            self.feature_tests.len() - 1
        });
        format!("(answers & (1 << {bit}) != 0)")
    }

    fn instances(&self, class: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
        let records = self.records;
        items(&records["!instanceof"][class]).iter().map(move |name| &records[text(name)])
    }

    fn record(&self, reference: &Value) -> &'a Value {
        &self.records[text(&reference["def"])]
    }
}

fn variants(class: &str, references: &Value) -> impl Iterator<Item = String> {
    items(references).iter().map(move |item| format!("{class}::{}", text(&item["def"])))
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("expected a list, found {list}"))
}

fn text(string: &Value) -> &str {
    string.as_str().unwrap_or_else(|| panic!("expected a string, found {string}"))
}
