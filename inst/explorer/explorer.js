$(function () {
  // How often a moving slider looks whether the server is free for its next value.
  const pollMilliseconds = 80;

  // Shiny knows only the box, so its slider writes to it and follows it. Shiny would hold values
  // back until the slider rests, so they are sent here, as fast as the server answers them.
  $("input[data-box]").each(function () {
    const slider = $(this);
    const box = $(document.getElementById(slider.data("box")));
    let held = false;
    let timer = null;
    const send = () => {
      clearInterval(timer);
      timer = null;
      Shiny.setInputValue("dragging", held);
      $("html").toggleClass("dragging", held);
      box.trigger("change");
    };
    // The server reads the box. This only puts the slider near it, where that is plain.
    const follow = () => {
      const [above, below = 1] = box.val().replace("%", "/100").replace(/,(?!\d{3})/, ".").split("/");
      if (above && Number.isFinite(above / below)) slider.val(above / below);
    };
    follow();
    slider.on("pointerdown", () => (held = true));
    slider.on("input", () => {
      box.val(slider.val());
      timer ??= setInterval(() => $("html").hasClass("shiny-busy") || send(), pollMilliseconds);
    });
    $(window).on("pointerup pointercancel blur", () => {
      if (!held) return;
      held = false;
      send();
    });
    box.on("input change", follow);
  });

  // A plot that stays beside a refusal is for other settings, and is marked so.
  $(".answer").on("shiny:value shiny:error", function (event) {
    const isStale = event.type === "shiny:error";
    $(this).closest(".page").toggleClass("stale", isStale).find("button[data-copy]").prop("disabled", isStale);
  });

  // Pages served over plain HTTP have no clipboard, so the code is selected as well.
  $("button[data-copy]").on("click", function () {
    const code = document.getElementById($(this).data("copy"));
    window.getSelection().selectAllChildren(code);
    navigator.clipboard?.writeText(code.textContent);
  });
});
