package io.spillway.sizing;

import static io.spillway.text.Format.number;
import static io.spillway.text.Format.percent;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import com.google.common.io.Resources;
import com.samskivert.mustache.Mustache;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;

/** Renders a sizing as one HTML page that needs no other file and runs no script. */
public final class Page {
  private Page() {}

  public static String of(Sizing sizing) throws IOException {
    return Mustache.compiler()
        .emptyStringIsFalse(true)
        .withLoader(Page::template)
        .compile(template("page.html"))
        .execute(
            ImmutableMap.builder()
                .put("scope", Findings.scope(sizing))
                .put("cautions", Findings.cautions(sizing))
                .put("leftOut", sizing.leftOut)
                .put("headlines", Findings.headlines(sizing))
                .put("wantedFlashShare", percent(sizing.wantedFlashShare))
                .put("ratedDriveWritesPerDay", number(sizing.ratedDriveWritesPerDay))
                .put("hasFlash", sizing.flash != null)
                .put("measuredFlashShare", percent(sizing.measuredFlashShare))
                .put("fullestNode", sizing.fullestNode)
                .put("drives", PageSection.drives(sizing))
                .put("temporaryData", PageSection.temporaryData(sizing))
                .put("load", PageSection.load(sizing))
                .buildOrThrow());
  }

  private static Reader template(String name) throws IOException {
    return new StringReader(Resources.toString(Resources.getResource(Page.class, name), UTF_8));
  }
}
