use crate::data::{
    import::text::{flat, group, number_in, pattern},
    schema::{Rest, Uses},
};

/// The name of a trait or an action, with the limits in its brackets taken out: `Fire Breath (Recharge 5-6)`.
#[derive(Default)]
pub struct Heading {
    pub name: String,
    pub recharge: Option<u32>,
    pub uses: Option<Uses>,
    /// In legendary actions.
    pub cost: Option<u32>,
    pub bonus_action: bool,
}

impl Heading {
    pub fn read(title: &str) -> Self {
        let mut heading = Self::default();
        let title = flat(title);
        let name = pattern!(r" ?\(([^()]*)\)").replace_all(&title, |found: &regex::Captures| {
            let kept: Vec<_> = group(found, 1).split(';').filter(|limit| !heading.read_limit(limit)).collect();
            if kept.is_empty() { String::new() } else { format!(" ({})", kept.join(";").trim()) }
        });
        heading.name = name.trim_matches(['.', ':', ' ']).chars().take(200).collect();
        heading
    }

    fn read_limit(&mut self, limit: &str) -> bool {
        let limit = limit.trim().to_ascii_lowercase();
        if let Some(face) = number_in(&limit, pattern!("^recharges?:? (?:on (?:a )?)?([1-6])")) {
            self.recharge = Some(face);
        } else if let Some(cost) = number_in(&limit, pattern!("^(?:costs )?([1-9]) (?:legendary )?actions?")) {
            self.cost = Some(cost);
        } else if limit == "bonus action" {
            self.bonus_action = true;
        } else if pattern!("^(?:recharges? (?:after|on|with) .*rest|[0-9]{1,3} ?(?:/|per) ?(?:day|.*rest))")
            .is_match(&limit)
        {
            let count = number_in(&limit, pattern!("^([0-9]+)")).unwrap_or(1);
            self.uses = Some(Uses {
                count,
                rest: if limit.contains("short") { Rest::Short } else { Rest::Long },
                ..Uses::default()
            });
        } else {
            return false;
        }
        true
    }
}
