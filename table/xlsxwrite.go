package table

import (
	"cmp"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
)

// writeWorkbook writes one sheet. Text is stored as text, so none is ever taken for a formula.
func (t *Table) writeWorkbook(w io.Writer) (err error) {
	if len(t.Rows) >= excelize.TotalRows || len(t.Columns) > excelize.MaxColumns {
		return fmt.Errorf("a sheet holds %d rows of %d columns; write .csv or .parquet", excelize.TotalRows, excelize.MaxColumns)
	}
	if err := t.checkCells(faultInSheet); err != nil {
		return err
	}
	book := excelize.NewFile()
	defer func() { err = cmp.Or(err, book.Close()) }()
	sheet := sheetWriter{}
	sheet.columns, sheet.commas = t.surveys()
	for k, code := range map[kind]string{dateCell: "yyyy-mm-dd", momentCell: "yyyy-mm-dd hh:mm:ss"} {
		if sheet.styles[k], err = book.NewStyle(&excelize.Style{CustomNumFmt: &code}); err != nil {
			return err
		}
	}
	stream, err := book.NewStreamWriter(book.GetSheetName(0))
	if err != nil {
		return err
	}
	for i, s := range sheet.columns {
		if s.has[dateCell] || s.has[momentCell] { // a date that does not fit its column shows as ####
			err = cmp.Or(err, stream.SetColWidth(i+1, i+1, float64(len(momentLayout)*2/3)))
		}
	}
	cells, line := make([]any, len(t.Columns)), 1
	for row := range t.all {
		for i, text := range row {
			if cells[i] = text; line > 1 {
				cells[i] = sheet.cell(text, i)
			}
		}
		if err = cmp.Or(err, stream.SetRow(fmt.Sprint("A", line), cells)); err != nil {
			return err
		}
		line++
	}
	if err := stream.Flush(); err != nil {
		return err
	}
	return book.Write(w)
}

type sheetWriter struct {
	columns []survey
	commas  bool
	styles  [momentCell + 1]int
}

// cell gives each cell its own type, unless its column is of codes.
func (w *sheetWriter) cell(text string, column int) any {
	if text == "" {
		return nil
	} else if s := w.columns[column]; s.has[codeCell] || s.long {
		return text
	}
	switch v := valueOf(text, w.commas); {
	case v.kind == truthCell:
		return v.integer == 1
	case v.kind == integerCell || v.kind == realCell:
		return v.real
	case (v.kind == dateCell || v.kind == momentCell) && v.time.Year() > 1900 && v.time.Nanosecond()%1e6 == 0:
		return excelize.Cell{StyleID: w.styles[v.kind], Value: v.time}
	}
	return text
}

// faultInSheet names what Excelize would cut or replace.
func faultInSheet(text string) string {
	length := 0
	for _, r := range text {
		if length += utf16.RuneLen(r); r < ' ' && r != '\t' && r != '\n' && r != '\r' {
			return "has a control character, which a sheet cannot hold"
		}
	}
	if length > excelize.TotalCellChars {
		return fmt.Sprintf("has more than the %d characters that a sheet's cell holds", excelize.TotalCellChars)
	}
	return faultInText(text)
}

func faultInText(text string) string {
	if !utf8.ValidString(text) {
		return "is not UTF-8; save the table's source as that"
	}
	return ""
}

// checkCells names the first cell that has a fault.
func (t *Table) checkCells(faultIn func(string) string) error {
	line := 0
	for row := range t.all {
		for i, text := range row {
			if fault := faultIn(text); fault != "" && line == 0 {
				return fmt.Errorf("the name of column %d %s", i+1, fault)
			} else if fault != "" {
				return fmt.Errorf("%q in row %d %s", t.Columns[i], line, fault)
			}
		}
		line++
	}
	return nil
}
