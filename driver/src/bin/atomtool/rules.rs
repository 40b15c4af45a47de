//! `atomtool rules`.

use std::fmt::{Display, Write};
use std::process::ExitCode;

use anyhow::Result;
use atomcc_codegen::processor;
use atomcc_rules::rules::table::{Outcome, Row, rows};
use clap::Args;

use crate::output;

#[derive(Args)]
pub struct Rules {
    /// The target triple
    #[arg(long, value_name = "TRIPLE")]
    target: String,
    /// The processor
    #[arg(long)]
    cpu: Option<String>,
    /// Features to add or remove, as in +lse,-outline-atomics
    #[arg(long, allow_hyphen_values = true)]
    features: Option<String>,
}

const LEGEND: &str = "\
Relaxed, aligned updates at system scope whose result is used, unless a line says otherwise.
Each line: when, lowering, cost (throughput/latency/size), rules, reason.
";

impl Rules {
    pub fn run(self) -> Result<ExitCode> {
        let (cpu, features) = (self.cpu.unwrap_or_default(), self.features.unwrap_or_default());
        let rows = rows(&processor(&self.target, &cpu, &features)?);
        let when = |row: &Row| match &row.conditions[..] {
            [] => "by default".into(),
            conditions => conditions.join(", "),
        };
        let mut text = String::from(LEGEND);
        for update in rows.chunk_by(|_, next| !next.conditions.is_empty()) {
            let Row { space, types, ops, .. } = &update[0];
            writeln!(text, "\n{} | {} | {space} memory", words(ops), words(types))?;
            let width = update.iter().map(|row| when(row).len()).max().unwrap_or(0);
            for row in update {
                writeln!(text, "  {:width$}  {}", when(row), describe(&row.outcome))?;
            }
        }
        output::print(text.as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}

fn describe(Outcome { kind, cost, rules, reason }: &Outcome) -> String {
    let Some(kind) = kind else { return format!("error    {reason}") };
    let cost = format!("{}/{}/{}", cost.throughput, cost.latency, cost.size);
    format!("{kind:7}  {cost:12}  {}: {reason}", rules.join(" > "))
}

fn words(items: &[impl Display]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}
