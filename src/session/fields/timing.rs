//! The fields of action combat.

use super::{Field, Form, access::plain, form::Spelt};
use crate::{
    data::schema::Stretch,
    rules::creature::{Activity, Pools},
    units::{Amount, MAX_AMOUNT},
};

pub fn of_creatures() -> Vec<Field> {
    vec![
        plain!("max_poise", Form::AMOUNT, "Its poise; with none it is never staggered", Pools, poise.max).setter(
            |edit, text| {
                let max = Spelt::read(text)?;
                edit.change(|Pools { poise, .. }: &mut Pools| {
                    let wanted = std::mem::replace(&mut poise.max, max).map_or(MAX_AMOUNT, |_| poise.current);
                    poise.set(wanted);
                })
            },
        ),
        Field::new("poise", Form::Whole(-MAX_AMOUNT, MAX_AMOUNT), "What is left of it", |look| {
            let poise = look.of::<Pools>().poise;
            poise.max.map(|_| poise.current).spell()
        })
        .setter(|edit, text| {
            let amount = Amount::read(text)?;
            edit.change(|Pools { poise, .. }: &mut Pools| {
                poise.max.get_or_insert(amount.max(0));
                poise.set(amount);
            })
        })
        .state(),
        plain!("poise_regen", Form::RATE, "Poise regained each second", Pools, poise.regen),
        Field::new("stretch", Form::Word, "What it is in: wind_up, active, recovery or none", |look| {
            let activity = look.of::<Activity>();
            match activity.doing() {
                Some((_, Stretch::WindUp)) => "wind_up",
                Some((_, Stretch::Active)) => "active",
                _ if !activity.recovery.is_zero() => "recovery",
                _ => "none",
            }
            .into()
        })
        .state()
        .public(),
    ]
}
