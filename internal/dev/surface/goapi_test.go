package surface

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"
)

// goAPI lists what the package in dir exports, one line for each thing that a program can name.
func goAPI(t *testing.T, dir string) []string {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		if strings.HasSuffix(path, "_test.go") || !ast.FileExports(file) {
			continue
		}
		ast.Inspect(file, func(node ast.Node) bool {
			found := describe(node)
			lines = append(lines, prefixed("go "+file.Name.Name+".", found)...)
			_, isFunc := node.(*ast.FuncDecl)
			return found == nil && !isFunc
		})
	}
	return lines
}

func describe(node ast.Node) (lines []string) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		name := node.Name.Name
		if node.Recv != nil {
			if name = strings.TrimPrefix(typesOf(node.Recv), "*") + "." + name; !ast.IsExported(name) {
				return nil
			}
		}
		return []string{name + "(" + typesOf(node.Type.Params) + ") " + typesOf(node.Type.Results)}
	case *ast.ValueSpec:
		for i, name := range node.Names {
			line := name.Name
			if node.Type != nil {
				line += " " + types.ExprString(node.Type)
			}
			if i < len(node.Values) {
				if value, isLiteral := node.Values[i].(*ast.BasicLit); isLiteral {
					line += " = " + value.Value
				}
			}
			lines = append(lines, line)
		}
	case *ast.TypeSpec:
		fields, isStruct := node.Type.(*ast.StructType)
		if !isStruct {
			return []string{node.Name.Name + " " + types.ExprString(node.Type)}
		}
		return append(prefixed(node.Name.Name+".", fieldsOf(fields)), node.Name.Name+" struct")
	}
	return lines
}

func fieldsOf(fields *ast.StructType) (lines []string) {
	for _, field := range fields.Fields.List {
		rest := types.ExprString(field.Type)
		if field.Tag != nil {
			rest += " " + field.Tag.Value
		}
		if len(field.Names) == 0 {
			lines = append(lines, rest+" embedded")
		}
		for _, name := range field.Names {
			lines = append(lines, name.Name+" "+rest)
		}
	}
	return lines
}

// typesOf leaves out the names of parameters, which no caller depends on.
func typesOf(list *ast.FieldList) string {
	if list == nil {
		return ""
	}
	var all []string
	for _, field := range list.List {
		for range max(len(field.Names), 1) {
			all = append(all, types.ExprString(field.Type))
		}
	}
	return strings.Join(all, ", ")
}
