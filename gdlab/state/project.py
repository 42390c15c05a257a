"""What a visitor is teaching: their classes, and the model that was trained on them or loaded."""

from dataclasses import dataclass, field
from itertools import count

from gdcore.errors import InputError
from gdcore.photos.classes import check_count, same_class, tidy
from gdcore.photos.classifier import Classifier, is_readable
from gdcore.photos.neurons import Progress, Recipe
from gdcore.photos.photo import Photo
from gdcore.photos.teaching import Teaching, teach
from gdlab.server.networks import FOR_TEACHING, strangers
from gdlab.state.album import Album

type Contents = tuple[tuple[int, str, tuple[int, ...]], ...]  # each class's number, name and pictures


@dataclass(eq=False)
class PictureClass:
    number: int  # never changes, so that pictures reach the class whatever it is called by then
    name: str
    album: Album = field(default_factory=lambda: Album(FOR_TEACHING))
    is_named: bool = True
    is_removed: bool = False  # it can still be brought back


@dataclass(frozen=True, eq=False)
class Model:
    classifier: Classifier
    file: str = ""  # if it was loaded
    teaching: Teaching | None = None  # if it was trained here,
    made_from: tuple[Contents, Recipe] | None = None  # on these


class Project:
    def __init__(self) -> None:
        self.cards: list[PictureClass] = []
        self.unsorted = Album(FOR_TEACHING)  # errors that belong to no class
        self.unloaded = Album(FOR_TEACHING)  # and that of a model file
        self.recipe = Recipe()
        self.model: Model | None = None
        self.earlier_model: Model | None = None  # one that training again would not bring back
        self.wants_training = False  # stays set until training ends, so that an interruption only delays it
        self._numbers = count(1)
        self.add_blank()
        self.add_blank()

    @property
    def classes(self) -> list[PictureClass]:
        return [card for card in self.cards if not card.is_removed]

    @property
    def contents(self) -> Contents:
        listed = ((card, tuple(upload.number for upload in card.album.pictures)) for card in self.classes)
        return tuple((card.number, card.name, pictures) for card, pictures in listed if pictures)

    @property
    def photos(self) -> dict[str, list[Photo]]:
        return {card.name: photos for card in self.classes if (photos := list(card.album.photos.values()))}

    @property
    def is_out_of_date(self) -> bool:
        return bool(self.model and self.model.made_from not in (None, (self.contents, self.recipe)))

    def find(self, name: str) -> PictureClass | None:
        return next((card for card in self.classes if same_class(card.name) == same_class(name)), None)

    def add_blank(self) -> None:
        check_count(len(self.classes) + 1)
        name = next(name for k in count(1) if not self.find(name := f"Class {k}"))
        self.cards.append(PictureClass(next(self._numbers), name, is_named=False))

    def named(self, names: list[str]) -> list[PictureClass]:
        """The class of each name. New ones take the place of blank cards."""
        new = {same_class(name): name for name in names if not self.find(name)}
        blanks = [card for card in self.classes if not (card.is_named or card.album.uploads or card.name in names)]
        check_count(len(self.classes) - len(blanks[: len(new)]) + len(new))
        self.cards = [card for card in self.cards if card not in blanks[: len(new)]]
        self.cards += [PictureClass(next(self._numbers), name) for name in new.values()]
        by_name = {same_class(card.name): card for card in self.classes}
        return [by_name[same_class(name)] for name in names]

    def add_named(self, name: str) -> None:
        if not self.find(name):
            check_count(len(self.classes) + 1)
            self.cards.append(PictureClass(next(self._numbers), name))

    def rename(self, card: PictureClass, name: str) -> None:
        if not is_readable(name := tidy(name)):
            raise InputError(f"A class needs a name that can be shown, so this one is still {card.name}.")
        if self.find(name) not in (None, card):
            raise InputError(f"There is already a class called {name}, so this one is still {card.name}.")
        card.name, card.is_named = name, True

    def bring_back(self, card: PictureClass) -> None:
        if card.is_removed:
            check_count(len(self.classes) + 1)
            names = (f"{card.name} {k}" if k > 1 else card.name for k in count(1))
            card.name, card.is_removed = next(name for name in names if not self.find(name)), False

    def delete(self, card: PictureClass) -> None:
        self.cards = [other for other in self.cards if other is not card]

    def train(self, progress: Progress) -> None:
        made_from = self.contents, self.recipe
        teaching = teach(self.photos, FOR_TEACHING.load(), strangers(), self.recipe, progress)
        self.use(Model(teaching.classifier, teaching=teaching, made_from=made_from))

    def use(self, model: Model) -> None:
        if self.model and (self.model.file or model.file):
            self.earlier_model = self.model
        self.model = model
