// Package surface is a test that guards a promise: a program written against one release keeps
// working in every later one.
//
// surface.txt lists the exported Go API with its JSON names, and the programs, commands, flags, exit
// codes, settings and routes. A line may never leave it. To record additions:
//
//	go test ./internal/dev/surface -update
package surface
