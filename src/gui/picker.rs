//! A menu that is too long to scan, with a box to narrow it.

use bevy_egui::egui::{
    Button, PopupCloseBehavior, ScrollArea, Ui, WidgetType,
    containers::menu::{MenuButton, MenuConfig},
};

use super::{theme, widgets};
use crate::{
    data::schema::Catalog,
    units::{Id, fold},
};

/// Something to pick, and a few words about it.
pub type Offer = (Id, String);

/// `offers` is asked only while the menu is open. `name` is for screen readers.
pub fn pick(ui: &mut Ui, label: &str, name: &str, offers: impl FnOnce() -> Vec<Offer>) -> Option<Id> {
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let (button, menu) = MenuButton::from_button(widgets::small_button(label)).config(config).ui(ui, |ui| {
        widgets::menu_spacing(ui);
        ui.set_width(320.0);
        let id = ui.id().with("typed");
        let mut typed = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_default();
        let field = ui.add(widgets::text_box(&mut typed, "Find").desired_width(f32::INFINITY));
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(bevy_egui::egui::Key::Enter));
        field.request_focus();
        let (mut offers, wanted) = (offers(), fold(&typed));
        offers.retain(|(id, _)| id.as_str().contains(&wanted));
        offers.sort_by_key(|(id, _)| (id.as_str() != wanted, !id.as_str().starts_with(&wanted)));
        let mut picked = offers.first().filter(|_| is_entered).map(|(id, _)| *id);
        ScrollArea::vertical().max_height(260.0).show_rows(ui, 26.0, offers.len(), |ui, shown| {
            for (id, about) in &offers[shown] {
                let button = ui.add(Button::new(id.title()).truncate().min_size([0.0, 26.0].into()));
                let button = if about.is_empty() { button } else { button.on_hover_text(theme::muted(about)) };
                picked = picked.or(button.clicked().then_some(*id));
            }
        });
        ui.data_mut(|data| data.insert_temp(id, if picked.is_some() { String::new() } else { typed }));
        picked.inspect(|_| ui.close())
    });
    widgets::name(&button, WidgetType::Button, name);
    menu.and_then(|menu| menu.inner)
}

/// What the library has of some kind.
#[derive(Clone, Copy)]
pub enum Stock {
    Words(&'static [&'static str]),
    Classes,
    Weapons,
    Features,
    Actions,
    Conditions,
    DamageTypes,
}

impl Stock {
    pub fn offers<'a>(self, layers: impl Iterator<Item = &'a Catalog>) -> Vec<Offer> {
        let plain = |id: &Id| (*id, String::new());
        let of_layer = |catalog: &Catalog| -> Vec<Offer> {
            match self {
                Self::Words(words) => words.iter().map(|word| plain(&Id::new(word))).collect(),
                Self::Classes => catalog.classes.keys().map(plain).collect(),
                Self::Weapons => catalog.weapons.keys().map(plain).collect(),
                Self::DamageTypes => catalog.types.iter().chain(catalog.groups.keys()).map(plain).collect(),
                Self::Features => catalog.features.iter().map(|(id, own)| (*id, own.text.clone())).collect(),
                Self::Conditions => {
                    catalog.effects.values().filter(|own| own.condition).map(|own| (own.id, own.text.clone())).collect()
                }
                Self::Actions => catalog
                    .actions
                    .values()
                    .filter(|own| !own.needs.nothing)
                    .map(|own| (own.id, own.text.clone()))
                    .collect(),
            }
        };
        let mut all: Vec<_> = layers.flat_map(of_layer).collect();
        if !matches!(self, Self::Words(_)) {
            all.sort_by_key(|(id, _)| id.as_str());
        }
        let mut seen = std::collections::BTreeSet::new();
        all.retain(|(id, _)| seen.insert(*id));
        all
    }
}
