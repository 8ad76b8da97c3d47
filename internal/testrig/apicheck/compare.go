package main

import (
	"go/types"
	"maps"
	"slices"

	"golang.org/x/exp/apidiff"
)

// incompatibleChanges lists what apidiff finds, one line for each change.
func incompatibleChanges(before, after api) (changes []string) {
	paths := slices.Sorted(maps.Keys(before))
	for _, path := range paths {
		if after[path] != nil {
			undoMoves(before[path], after[path])
		}
	}
	for _, path := range paths {
		if after[path] == nil {
			changes = append(changes, path+": package removed")
			continue
		}
		for _, change := range apidiff.Changes(before[path], after[path]).Changes {
			if !change.Compatible {
				changes = append(changes, path+": "+change.Message)
			}
		}
	}
	return changes
}

// undoMoves gives each type that has become an alias its old package and name again. apidiff takes a type in another
// package for a different one, so it would report the alias and every use of it, and compare no field or method.
func undoMoves(before, after *types.Package) {
	for _, name := range before.Scope().Names() {
		old, isType := before.Scope().Lookup(name).(*types.TypeName)
		if !isType || !old.Exported() || old.IsAlias() {
			continue
		}
		alias, isType := after.Scope().Lookup(name).(*types.TypeName)
		if !isType || !alias.IsAlias() {
			continue
		}
		if moved, isNamed := types.Unalias(alias.Type()).(*types.Named); isNamed {
			*moved.Obj() = *types.NewTypeName(alias.Pos(), after, name, moved)
		}
	}
}
