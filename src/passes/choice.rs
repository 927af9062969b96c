//! One way to compile a kernel, other than the usual.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Pass;
use crate::mir::ir::IrIndex;

/// It takes effect at the last stage. The default changes nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// Function attributes to set.
    pub attributes: BTreeMap<String, String>,
    /// Passes to run beside the usual ones.
    pub with: Vec<String>,
    pub without: Vec<String>,
}

impl Choice {
    pub(super) fn runs(&self, pass: &Pass, is_usual: bool) -> bool {
        let names = |list: &[String]| list.iter().any(|name| name == pass.name);
        names(&self.with) || is_usual && !names(&self.without)
    }
}

/// The IR with a group of attributes of its own for each function whose choice sets any.
pub(super) fn with_attributes(ir: &str, choices: &BTreeMap<String, Choice>) -> String {
    let index = IrIndex::new(ir);
    let numbers =
        ir.lines().filter_map(|line| line.strip_prefix("attributes #")?.split(' ').next()?.parse::<u32>().ok());
    let free_numbers = numbers.max().map_or(0, |highest| highest + 1)..;
    let mut functions: Vec<_> =
        choices.iter().filter_map(|(name, choice)| Some((index.function(name)?, choice))).collect();
    functions.retain(|(_, choice)| !choice.attributes.is_empty());
    functions.sort_by_key(|(function, _)| index.offset_of(function.suffix));
    let (mut text, mut groups, mut copied) = (String::new(), String::new(), 0);
    for ((function, choice), number) in functions.into_iter().zip(free_numbers) {
        let mut group = function.attribute_group().trim_matches(['{', '}']).to_owned();
        for (key, value) in &choice.attributes {
            let old = function.attribute(key).unwrap_or_default();
            group = group.replace(&format!(" \"{key}\"=\"{old}\""), "") + &format!(" \"{key}\"=\"{value}\" ");
        }
        groups += &format!("attributes #{number} = {{{group}}}\n");
        let mut words: Vec<&str> = function.suffix.split(' ').collect();
        let precedes_group =
            |word: &str| word.is_empty() || word.ends_with("unnamed_addr") || word.starts_with("addrspace(");
        let at = words.iter().take_while(|word| precedes_group(word)).count();
        let name = format!("#{number}");
        words.splice(at..at + usize::from(words.get(at).is_some_and(|word| word.starts_with('#'))), [name.as_str()]);
        let start = index.offset_of(function.suffix);
        text.extend([&ir[copied..start], &words.join(" ")]);
        copied = start + function.suffix.len();
    }
    text + &ir[copied..] + &groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_group_is_left_alone_and_a_missing_one_is_made() {
        let ir = "define void @a() #0 {\n  ret void\n}\ndefine void @b() #0 {\n  ret void\n}\n\
                  define void @c() unnamed_addr !dbg !1 {\n  ret void\n}\n\
                  attributes #0 = { nounwind \"k\"=\"old\" }\n";
        let choice = Choice { attributes: [("k".into(), "new".into())].into(), ..Choice::default() };
        let text = with_attributes(ir, &[("a".into(), choice.clone()), ("c".into(), choice)].into());
        let index = IrIndex::new(&text);
        let values = ["a", "b", "c"].map(|name| index.function(name).unwrap().attribute("k"));
        assert_eq!(values, [Some("new"), Some("old"), Some("new")]);
        assert!(index.function("a").unwrap().is("nounwind"));
        assert!(text.contains("@c() unnamed_addr #2 !dbg !1 {"));
    }
}
