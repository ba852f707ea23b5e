//! Parses a regular expression. No complaint repeats it, since it may be a private name.

use regex_syntax::ast::{self, Ast, ClassSet, ClassSetItem, FlagsItemKind};
use regex_syntax::hir::Hir;
use regex_syntax::hir::translate::TranslatorBuilder;

/// Compiling recurses, and a rule's stack is small.
const MAX_NESTING: u32 = 40;

pub fn parse(source: &str, ignore_case: bool) -> Result<Hir, String> {
    let parsed = ast::parse::ParserBuilder::new().nest_limit(MAX_NESTING).build().parse(source);
    let mut tree =
        parsed.map_err(|error| format!("regex, column {}: {}", error.span().start.column, error.kind()))?;
    spare_caseless_classes(&mut tree);
    let mut translator =
        TranslatorBuilder::new().case_insensitive(ignore_case).multi_line(true).crlf(true).build();
    translator.translate(source, &tree).map_err(|error| format!("regex: {}", error.kind()))
}

/// Puts each class like `[\w.-]` in `(?-i:...)`. Folding its case changes nothing, and costs millions of fuel.
fn spare_caseless_classes(tree: &mut Ast) {
    match tree {
        Ast::Repetition(repeat) => spare_caseless_classes(&mut repeat.ast),
        Ast::Group(group) => spare_caseless_classes(&mut group.ast),
        Ast::Alternation(choices) => choices.asts.iter_mut().for_each(spare_caseless_classes),
        Ast::Concat(parts) => parts.asts.iter_mut().for_each(spare_caseless_classes),
        Ast::ClassBracketed(class) if matches!(&class.kind, ClassSet::Item(item) if is_caseless(item)) => {
            let span = class.span;
            let flags = [FlagsItemKind::Negation, FlagsItemKind::Flag(ast::Flag::CaseInsensitive)];
            let items = flags.map(|kind| ast::FlagsItem { span, kind }).into();
            let kind = ast::GroupKind::NonCapturing(ast::Flags { span, items });
            let ast = Box::new(std::mem::replace(tree, Ast::empty(span)));
            *tree = Ast::group(ast::Group { span, kind, ast });
        }
        _ => {}
    }
}

fn is_caseless(item: &ClassSetItem) -> bool {
    match item {
        ClassSetItem::Perl(_) => true,
        ClassSetItem::Literal(literal) => literal.c.is_ascii() && !literal.c.is_ascii_alphabetic(),
        ClassSetItem::Union(union) => union.items.iter().all(is_caseless),
        _ => false,
    }
}
