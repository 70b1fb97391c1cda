/** Times are stored in UTC, and read in the time zone of whoever reads them. */

/** As 2027-01-02 09:30:00. */
export function localTime(at: string | number): string {
  const date = new Date(at);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace("T", " ");
}

/** For a log, whose lines and headings start with the time that they were written at. */
export function withLocalTimes(log: string): string {
  return log.replace(/(?<=^(?:== )?)\d{4}-\d\d-\d\dT[\d:.]{8,12}Z(?= )/gm, (at) =>
    Number.isNaN(Date.parse(at)) ? at : localTime(at),
  );
}
