"""The files of a stage: its layers, its packages and its textures.

OpenUSD would open whatever a layer names. So each layer is first found, judged and opened here, and a name
that OpenUSD would take to mean another file is rewritten in memory. The stage then finds them all open.
Only the stage knows where value clips and variable expressions lead, so those files are judged as soon as it
has composed, before anything of theirs can be said.
"""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pxr import Ar, Pcp, Sdf, Usd, UsdUtils

from ..archives import Allowance
from ..conversion import BadInput, Conversion, ImageFile
from .layers import open_layer
from .packages import Package

UDIM, UDIM_TILES = "<UDIM>", range(1001, 1101)


def clips_of(stage: Any) -> Iterator[tuple[Any, Any]]:
    """Each value clip and manifest, after its prim. OpenUSD opens those of an inactive prim too."""
    for root in stage.GetPseudoRoot(), *stage.GetPrototypes():
        for prim in Usd.PrimRange.AllPrims(root):
            for name in prim.GetMetadata("clips") or ():
                clips = Usd.ClipsAPI(prim)
                assets = *clips.ComputeClipAssetPaths(name), clips.GetClipManifestAssetPath(name)
                yield from ((prim, asset) for asset in assets if asset.path)


class Files:
    def __init__(self, conversion: Conversion) -> None:
        self._conversion = conversion
        self._layers: dict[Path, Any] = {}  # OpenUSD keeps a layer only while it is held.
        self._spellings: dict[str, str] = {}  # by the name that OpenUSD's errors give
        self._damaged: dict[str, str] = {}  # likewise
        self._packages: dict[Path, Package] = {}
        self._allowance = Allowance()
        self._diagnostics = UsdUtils.CoalescingDiagnosticDelegate()  # It takes what OpenUSD would print.

    def open_stage(self) -> Any:
        path = self._conversion.path  # OpenUSD takes ".." to undo a name, even that of a link.
        self._root = self._layer_of(path.parent.resolve() / path.name)
        self._layers[self._root] = open_layer(self._root)
        pending = [self._root]
        while pending:
            pending += self._open_dependencies(pending.pop())
        # It opens empty, so that there is a stage to judge even if its prims fail to compose.
        stage = Usd.Stage.OpenMasked(self._layers[self._root], Usd.StagePopulationMask(), Usd.Stage.LoadAll)
        with self.composing(stage):
            stage.SetPopulationMask(Usd.StagePopulationMask.All())
        return stage

    @contextlib.contextmanager
    def composing(self, stage: Any) -> Iterator[None]:
        """For whatever may bring more layers in. A refusal replaces an error, which may quote the file."""
        try:
            yield
        finally:
            layers = [layer.realPath for layer in stage.GetUsedLayers() if layer.realPath]
            clips = [clip.resolvedPath for _, clip in clips_of(stage) if clip.resolvedPath]
            for name in layers + clips:
                self._judge_late(name)

    def check_composition(self, stage: Any) -> None:
        """A layer that is missing or damaged matters only if the chosen variants use it."""
        self._diagnostics.TakeUncoalescedDiagnostics()  # They tell of the same, and of other variants too.
        missing = {f"{clip.path}, a clip of {prim.GetPath()}": None for prim, clip in clips_of(stage)
                   if prim.IsActive() and not clip.resolvedPath}
        for error in stage.GetCompositionErrors():
            text = " ".join(str(error).split())
            is_unopened = isinstance(error, (Pcp.ErrorInvalidAssetPath, Pcp.ErrorInvalidSublayerPath))
            if is_unopened:
                spelling, holder, *_ = re.findall("@(.*?)@", text)
                self._examine_late(Path(holder).parent / spelling, spelling)
            damage = next((cause for path, cause in self._damaged.items() if path in text), None)
            if damage and not self._conversion.allow_missing:
                raise BadInput(damage)
            if damage:
                self._conversion.warn(damage)
            elif is_unopened:
                missing[f"{self._spellings.get(spelling, spelling)}, named in {Path(holder).name}"] = None
            else:
                self._conversion.warn(self._in_users_terms(text))
        if missing and not self._conversion.allow_missing:
            raise BadInput(f"--allow-missing would render without what is missing: {'; '.join(missing)}")
        for name in missing:
            self._conversion.warn(f"{name}, is missing")

    def pass_on_warnings(self) -> None:
        """The first of each kind. A binding whose schema is not applied is heeded, and so needs none."""
        for kind in self._diagnostics.TakeCoalescedDiagnostics():
            text = self._in_users_terms(" ".join(kind.unsharedItems[0].commentary.split()))
            if "MaterialBindingAPI" not in text:
                self._conversion.warn(text)

    def find_image(self, attribute: Any, time: float, user: str) -> dict[int, ImageFile]:
        """An asset attribute's files by their UDIM tile, or one by 0. Sheaf reports any that is missing."""
        asset = attribute.Get(time)
        if not (spelling := getattr(asset, "path", asset)):
            return {}
        holder = next((Path(spec.layer.realPath) for spec in attribute.GetPropertyStack(time)
                       if spec.HasDefaultValue() or spec.HasInfo("timeSamples")), self._root)
        names = {0: spelling}
        if UDIM in spelling:
            tiles = {tile: spelling.replace(UDIM, str(tile)) for tile in UDIM_TILES}
            names = {tile: name for tile, name in tiles.items() if self._locate(name, holder)} or names
        return {tile: file for tile, name in names.items() if (file := self._take_image(name, holder, user))}

    def _judge_late(self, name: str) -> None:
        path = Path(Ar.SplitPackageRelativePathOuter(name)[0])
        if path in self._layers or self._package_of(path):
            return
        if self._package_of(self._root):
            raise BadInput(f"it names {path}, but a package cannot reach outside itself")
        self._conversion.take(path, "cache")

    def _examine_late(self, path: Path, spelling: str) -> None:
        """Finds out why OpenUSD could not open a file that an expression leads to, unless it is missing."""
        path = Path(os.path.normpath(path))
        if os.path.exists(path) and str(path) not in self._damaged:
            self._judge_late(str(path))
            self._open(path, spelling)

    def _open(self, path: Path, spelling: str) -> bool:
        try:
            self._layers[path] = open_layer(path)
        except BadInput as error:
            self._damaged[str(path)] = self._damaged[f"@{spelling}@"] = f"{spelling}: {error}"
        return path in self._layers

    def _take_image(self, spelling: str, holder: Path, user: str) -> ImageFile | None:
        if not (self._package_of(holder) or Ar.IsPackageRelativePath(spelling)):
            return self._conversion.find_image(spelling, user, holder)
        if path := self._locate(spelling, holder):
            return ImageFile(spelling, path)
        self._conversion.note_missing(spelling, user, "it was looked for in the package")
        return None

    def _open_dependencies(self, holder: Path) -> list[Path]:
        """Gives those that are new."""
        layer, opened = self._layers[holder], []
        for spelling in layer.GetCompositionAssetDependencies():
            if not spelling or Sdf.VariableExpression.IsExpression(spelling):
                continue
            self._spellings[identifier := layer.ComputeAbsolutePath(spelling)] = spelling
            expected = Ar.GetResolver().Resolve(identifier).GetPathString()
            path = self._find_layer(spelling, holder, expected)
            if path and str(path) != expected:
                layer.UpdateCompositionAssetDependency(spelling, str(path))
            is_new = path not in self._layers and str(path) not in self._damaged
            if path and is_new and self._open(path, spelling):
                opened.append(path)
        return opened

    def _find_layer(self, spelling: str, holder: Path, expected: str) -> Path | None:
        """`expected` is what OpenUSD has found, as on its search path, or is empty."""
        package = self._package_of(holder)
        is_plain = expected and not package and not Ar.IsPackageRelativePath(expected)
        path = Path(expected) if is_plain else self._locate(spelling, holder)
        if path == holder and not is_plain:  # The search has come down to a namesake.
            path = None
        if package and expected and not path:
            raise BadInput(f"it names {spelling}, but a package cannot reach outside itself")
        if path and not self._package_of(path):
            self._conversion.take(path, "cache")
        try:
            return self._layer_of(path) if path else None
        except BadInput as error:
            raise BadInput(f"{spelling}: {error}") from None

    def _locate(self, spelling: str, holder: Path) -> Path | None:
        """A name such as kit.usdz[0/wood.png] leads into a package."""
        outer, inner = Ar.SplitPackageRelativePathOuter(spelling)
        package = self._package_of(holder)
        path = package.find(outer, holder) if package else self._conversion.locate(outer, holder)
        if not (path and inner):
            return path
        if not package:
            self._conversion.take(path, "cache")
        return self._locate(inner, self._unpack(path).root_layer)

    def _layer_of(self, path: Path) -> Path:
        return self._unpack(path).root_layer if path.suffix.lower() == ".usdz" else path

    def _unpack(self, path: Path) -> Package:
        if path not in self._packages:
            if not self._package_of(path):
                self._allowance.grant(path.stat().st_size)
            self._packages[path] = Package(path, Path(f"package-{len(self._packages)}").absolute(),
                                           self._allowance)
        return self._packages[path]

    def _package_of(self, path: Path) -> Package | None:
        return next((package for package in self._packages.values() if package.folder in path.parents), None)

    def _in_users_terms(self, text: str) -> str:
        for package in self._packages.values():
            text = text.replace(str(package.folder), package.path.name)
        return re.sub(",@anon:.*?@", "", text)  # The session layer is none of the user's.
