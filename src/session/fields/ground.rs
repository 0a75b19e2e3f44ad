//! The fields of the battlefield: height, flight, senses, and the rules of the ground.

use super::{Field, Form, access::plain, form::Spelt};
use crate::{
    data::schema::Light,
    rules::{
        agenda::Resolution,
        arena::{Distance, Encounter, Rules},
        creature::{Position, Stats},
    },
};

pub fn of_creatures() -> Vec<Field> {
    vec![
        plain!("z", Form::SIGNED, "Feet above the ground", Position, z).state().public(),
        plain!("fly_speed", Form::RATE, "Feet that it flies in six seconds", Stats, fly_speed)
            .getter(|look| look.modified(look.of::<Stats>().fly_speed, |scope| scope.fly_speed()).spell()),
        plain!("darkvision", Form::RATE, "How far it sees in darkness that is not magical", Stats, senses.darkvision)
            .getter(|look| look.modified(look.of::<Stats>().senses, |scope| scope.senses()).darkvision.spell()),
        plain!("blindsight", Form::RATE, "How far it senses others without its eyes", Stats, senses.blindsight)
            .getter(|look| look.modified(look.of::<Stats>().senses, |scope| scope.senses()).blindsight.spell()),
        plain!("truesight", Form::RATE, "How far it sees the invisible, and in any darkness", Stats, senses.truesight)
            .getter(|look| look.modified(look.of::<Stats>().senses, |scope| scope.senses()).truesight.spell()),
    ]
}

pub fn of_arenas() -> Vec<Field> {
    vec![
        plain!(
            "rules.distance",
            Form::Choice(Distance::WORDS),
            "A straight line, or squares whose diagonals cost 5, or 5 and 10 in turn",
            Rules,
            distance
        ),
        plain!(
            "rules.creature_cover",
            Form::Flag,
            "Whether a creature in the way gives half cover",
            Rules,
            creature_cover
        ),
        plain!(
            "rules.flanking",
            Form::Flag,
            "Whether two on opposite sides of a foe have advantage in melee",
            Rules,
            flanking
        ),
        plain!("rules.fog", Form::Flag, "Whether the players' view holds only what the party sees", Rules, fog).setter(
            |edit, text| {
                let fog = Spelt::read(text)?;
                edit.change(|rules: &mut Rules| rules.fog = fog)?;
                edit.world.resource_mut::<crate::rules::creature::Changes>().touch_anyone();
                edit.submit(Resolution::Look)
            },
        ),
        plain!("rules.collision", Form::Flag, "Whether bodies push each other apart in real time", Rules, collision),
        plain!(
            "encounter.light",
            Form::Choice(Light::WORDS),
            "The light wherever no zone says otherwise",
            Encounter,
            light
        ),
    ]
}
