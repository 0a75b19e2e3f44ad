//! Actions that are made of other actions: Multiattack, and most legendary actions.

use crate::{
    data::{
        import::text::{count, flat, pattern, sentences, without_brackets},
        schema::ActionDef,
    },
    units::Id,
};

/// One way to take the action.
type Way = Vec<Id>;

/// More than a person would choose between, or than any creature makes.
const MOST_WAYS: usize = 16;
const MOST_REPEATS: u32 = 20;

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Count(u32),
    Action(Id),
    Word(&'a str),
}

/// The ways to take the action that `text` describes, and the text that they leave out.
pub fn read_routine(text: &str, known: &[&ActionDef]) -> (Vec<Way>, String) {
    let text = flat(text);
    let mut ways: Vec<Way> = Vec::new();
    let mut opener = None;
    let mut unread = Vec::new();
    for sentence in sentences(&text) {
        let lower = sentence.to_ascii_lowercase();
        let spelt = pattern!(r"\battacks twice\b").replace(&lower, "makes two attacks");
        let tokens = tokenise(&spelt, known);
        let mut understood = !pattern!(r"\b(?:moves?|teleport|regains|against|casts|flies|fly|if|while)\b")
            .is_match(&pattern!("if (?:it can|available|able)").replace_all(&lower, ""));
        let swap = pattern!("in place of|instead of|replace|only one of which").is_match(&lower);
        let is_offer = pattern!(r"^(?:the [a-z' -]+|it|he|she) (?:can use|uses) ").is_match(&lower);
        if ways.is_empty() && opener.is_none() && is_offer && pattern!(r"\b(?:then|also) makes").is_match(&text) {
            opener = actions(&tokens).first().copied();
            understood &= opener.is_some();
        } else if swap && !ways.is_empty() {
            understood &= add_swaps(&mut ways, &tokens, known);
        } else if swap {
            let end = tokens.iter().position(|token| matches!(token, Token::Word("only" | "each" | "replace")));
            let (first, rest) = tokens.split_at(end.unwrap_or(tokens.len()));
            let limited = actions(rest);
            let others: Vec<_> = known.iter().copied().filter(|action| !limited.contains(&action.id)).collect();
            ways = read_ways(first, &others);
            understood &= add_swaps(&mut ways, rest, known);
        } else if !ways.is_empty() && pattern!(r"can also |^if that attack hits|^it (?:then|also) ").is_match(&lower) {
            let clause = tokens.iter().rposition(|token| matches!(token, Token::Word("can" | "then" | "also")));
            let more = read_ways(&tokens[clause.unwrap_or(0)..], known);
            understood &= !more.is_empty();
            let longer: Vec<_> = ways.iter().flat_map(|way| more.iter().map(|end| [&way[..], end].concat())).collect();
            ways.splice(0..0, longer);
        } else if ways.is_empty() || pattern!("^(?:or|alternatively|in [a-z ]+ form)\\b").is_match(&lower) {
            let found = if pattern!(r"\b(?:makes?|uses?|attacks|casts?)\b").is_match(&lower) {
                read_ways(&tokens, known)
            } else {
                Vec::new()
            };
            // Another shape's attacks are not in this stat block.
            understood &= !found.is_empty() || lower.contains(" form,");
            ways.extend(found);
        } else {
            understood = false;
        }
        ways.truncate(MOST_WAYS);
        if !understood {
            unread.push(sentence);
        }
    }
    if let Some(opener) = opener {
        let opened: Vec<_> = ways.iter().map(|way| [&[opener], &way[..]].concat()).collect();
        ways.extend(opened);
    }
    let mut distinct: Vec<Way> = Vec::new();
    for way in ways {
        let sorted = |way: &Way| {
            let mut way = way.clone();
            way.sort();
            way
        };
        if distinct.len() < MOST_WAYS && !distinct.iter().any(|kept| sorted(kept) == sorted(&way)) {
            distinct.push(way);
        }
    }
    (distinct, unread.join(" "))
}

fn words(text: &str) -> Vec<&str> {
    pattern!(r"[\w']+|:|--").find_iter(text).map(|word| word.as_str()).collect()
}

fn tokenise<'a>(sentence: &'a str, known: &[&ActionDef]) -> Vec<Token<'a>> {
    fn stem(word: &str) -> &str {
        word.trim_end_matches('s').trim_end_matches('e')
    }
    let names: Vec<_> = known.iter().map(|action| without_brackets(&action.name).to_ascii_lowercase()).collect();
    let names: Vec<_> = names.iter().map(|name| words(name)).collect();
    let words = words(sentence);
    // The creature's own name comes first, and may hold an action's: "The flame skull", "The claw".
    let verb = words.iter().position(|word| matches!(*word, "makes" | "make" | "uses" | "use" | "can" | "casts"));
    let mut at = if words.first() == Some(&"the") { verb.unwrap_or(0) } else { 0 };
    let mut tokens = Vec::new();
    while let Some(&word) = words.get(at) {
        let here = |name: &[&str]| {
            words.get(at..at + name.len()).is_some_and(|said| said.iter().zip(name).all(|(a, b)| stem(a) == stem(b)))
        };
        let named = known.iter().zip(&names).filter(|(_, name)| !name.is_empty() && here(name));
        // "Its stinger" is the Tail Stinger.
        let shortened = known.iter().zip(&names).filter(|_| at > 0 && matches!(words[at - 1], "its" | "his" | "her"));
        let shortened = shortened.map(|(action, name)| (action, &name[name.len().saturating_sub(1)..]));
        let shortened = || shortened.into_iter().find(|(_, name)| !name.is_empty() && here(name));
        let longest = named.rev().map(|(action, name)| (action, &name[..])).max_by_key(|(_, name)| name.len());
        let (token, length) = match longest.or_else(shortened) {
            Some((action, name)) => (Token::Action(action.id), name.len()),
            None if matches!(word, "a" | "an") => (Token::Count(1), 1),
            None => (count(word).filter(|n| (1..=MOST_REPEATS).contains(n)).map_or(Token::Word(word), Token::Count), 1),
        };
        tokens.push(token);
        at += length;
    }
    tokens
}

fn actions(tokens: &[Token]) -> Vec<Id> {
    tokens.iter().filter_map(|token| if let Token::Action(id) = token { Some(*id) } else { None }).collect()
}

/// `one with its bite and two with its claws, or two ranged attacks`.
fn read_ways(tokens: &[Token], known: &[&ActionDef]) -> Vec<Way> {
    // What stands before a colon is the total of what follows it.
    let listed = tokens.iter().position(|token| matches!(token, Token::Word(":" | "--")));
    let tokens = &tokens[listed.map_or(0, |colon| colon + 1)..];
    let starts_way = |at: usize| {
        tokens[at] == Token::Word("or")
            && matches!(
                tokens.get(at + 1),
                Some(Token::Count(_) | Token::Word("uses" | "use" | "makes" | "make" | "it"))
            )
    };
    let cuts: Vec<_> = (0..tokens.len()).filter(|at| starts_way(*at)).chain([tokens.len()]).collect();
    let starts = [0].into_iter().chain(cuts.iter().map(|cut| cut + 1));
    starts.zip(&cuts).flat_map(|(start, end)| read_way(&tokens[start..*end], known)).collect()
}

/// One list of attacks. Each choice in it makes another way; an attack that the creature lacks makes none.
fn read_way(tokens: &[Token], known: &[&ActionDef]) -> Vec<Way> {
    let mixes = tokens.contains(&Token::Word("combination"));
    let starts_item = |at: &usize| match tokens[*at..] {
        [Token::Count(_), Token::Word("times"), ..] => false,
        [Token::Count(_), ..] | [Token::Word("uses" | "use" | "casts"), ..] => true,
        [Token::Word("and"), Token::Action(_) | Token::Word("its"), ..] => !mixes,
        _ => false,
    };
    let ends_list = |at: &usize| match tokens[*at..] {
        [Token::Word("against"), ..] => actions(&tokens[*at..]).is_empty(),
        [token, ..] => token == Token::Word("each"),
        [] => true,
    };
    let end = (0..tokens.len()).find(ends_list).unwrap_or(tokens.len());
    let cuts: Vec<_> = [0].into_iter().chain((0..end).filter(starts_item)).chain([end]).collect();
    let distinct = tokens.contains(&Token::Word("different"));
    let items: Vec<_> = cuts.windows(2).filter_map(|cut| read_item(&tokens[cut[0]..cut[1]], known, distinct)).collect();
    let start = if items.is_empty() || items.len() > MOST_WAYS { Vec::new() } else { vec![Way::new()] };
    items.iter().fold(start, |ways: Vec<Way>, item| {
        ways.iter().flat_map(|way| item.iter().map(|more| [&way[..], more].concat())).take(MOST_WAYS).collect()
    })
}

/// The ways to take `two with its claws`. `None` if the words ask for nothing.
fn read_item(tokens: &[Token], known: &[&ActionDef], distinct: bool) -> Option<Vec<Way>> {
    let has = |word| tokens.contains(&Token::Word(word));
    let stated = tokens.iter().find_map(|token| if let Token::Count(times) = token { Some(*times) } else { None });
    let times = if has("twice") { 2 } else { stated.unwrap_or(1) as usize };
    let mut choices = actions(tokens);
    let any_will_do = choices.is_empty();
    if any_will_do {
        stated.filter(|_| !has("spell"))?;
        choices = unnamed_choices(tokens.get(1..)?, known);
    }
    let pure = choices.iter().map(|id| vec![*id; times]).filter(|_| !distinct);
    let pairs = choices.iter().enumerate().flat_map(|(at, a)| choices[at + 1..].iter().map(move |b| (*a, *b)));
    let mixed = pairs
        .filter(|_| any_will_do || has("combination"))
        .flat_map(|(a, b)| (1..times).rev().map(move |share| [vec![a; share], vec![b; times - share]].concat()));
    Some(pure.chain(mixed).take(MOST_WAYS).collect())
}

/// What `melee attacks` or `cantrip` stands for.
fn unnamed_choices(tokens: &[Token], known: &[&ActionDef]) -> Vec<Id> {
    let kinds = tokens.iter().take_while(|token| matches!(token, Token::Word("melee" | "ranged" | "weapon"))).count();
    let fits = |action: &ActionDef| match tokens[kinds..] {
        [Token::Word("cantrip"), ..] => action.spell.as_ref().is_some_and(|spell| spell.level == 0),
        [Token::Word("spell"), Token::Word("from"), ..] => action.spell.is_some() && action.deals_damage(),
        [_, Token::Word("with" | "using"), ..] => false,
        [Token::Word("attack" | "attacks"), ..] => {
            let tagged = |kind: &Token| matches!(kind, Token::Word(tag) if action.has_tag(Id::new(tag)));
            action.attack.is_some()
                && action.spell.is_none()
                && action.recharge.is_none()
                && tokens[..kinds].iter().all(tagged)
        }
        _ => false,
    };
    known.iter().filter(|action| fits(action)).map(|action| action.id).collect()
}

/// `can use its Life Drain in place of one longsword attack`, `can replace one attack with a bite`.
fn add_swaps(ways: &mut Vec<Way>, tokens: &[Token], known: &[&ActionDef]) -> bool {
    let at = |word| tokens.iter().position(|token| *token == Token::Word(word));
    let (new, old) = match (at("place").or(at("instead")), at("replace")) {
        (Some(cut), _) => tokens.split_at(cut),
        (None, Some(_)) => {
            let (old, new) = tokens.split_at(at("with").unwrap_or(0));
            (new, old)
        }
        (None, None) => (tokens, &[][..]),
    };
    let (incoming, outgoing) = (actions(new), actions(old));
    let any_number = old.iter().any(|token| matches!(token, Token::Word("any" | "each")));
    let given_up = old.iter().find_map(|token| if let Token::Count(n) = token { Some(*n as usize) } else { None });
    let is_attack = |id: &Id| known.iter().any(|action| action.id == *id && action.attack.is_some());
    let mut swapped = Vec::new();
    for (way, new) in ways.iter().flat_map(|way| incoming.iter().map(move |new| (way, *new))) {
        let replaceable = |id: &Id| if outgoing.is_empty() { is_attack(id) } else { outgoing.contains(id) };
        for old in way.iter().filter(|id| replaceable(id) && **id != new) {
            let mut way = way.clone();
            let places: Vec<_> =
                (0..way.len()).rev().filter(|at| way[*at] == *old).take(given_up.unwrap_or(1)).collect();
            for place in &places {
                way.remove(*place);
            }
            way.insert(places.last().copied().unwrap_or(0), new);
            swapped.push(way);
        }
        if any_number {
            swapped.push(way.iter().map(|id| if replaceable(id) { new } else { *id }).collect());
        }
    }
    ways.extend(swapped);
    !incoming.is_empty()
}
